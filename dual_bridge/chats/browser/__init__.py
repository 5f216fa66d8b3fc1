"""A chat in a browser tab."""
