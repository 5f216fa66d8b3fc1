"""The JavaScript that runs in a tab's isolated world, a file per job."""
