"""Settings, folders, logs and the files that people supply."""
