"""The history: every turn in SQLite, with search and export."""
