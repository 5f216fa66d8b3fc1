"""A scrolling transcript that renders only what is on screen, and that only once."""
