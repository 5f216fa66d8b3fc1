"""The terminal front end: it sends commands and shows events."""
