"""A module per command, each with a typer `app`. Heavy imports wait until the command runs."""
