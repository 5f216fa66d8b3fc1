"""Every error's wording, a module per area: what happened, then the next step."""
