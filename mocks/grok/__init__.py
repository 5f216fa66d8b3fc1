"""A mock of grok.com."""
