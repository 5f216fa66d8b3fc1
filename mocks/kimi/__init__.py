"""A mock of www.kimi.com."""
