"""A mock of gemini.google.com."""
