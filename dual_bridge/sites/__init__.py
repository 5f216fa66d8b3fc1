"""A folder per site: its profile.toml and its decoder. No I/O."""
