"""A mock of chatgpt.com."""
