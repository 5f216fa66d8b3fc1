"""The wording of every remark that is not an error, a module per area."""
