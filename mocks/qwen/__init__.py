"""A mock of chat.qwen.ai."""
