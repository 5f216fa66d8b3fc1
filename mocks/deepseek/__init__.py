"""A mock of chat.deepseek.com."""
