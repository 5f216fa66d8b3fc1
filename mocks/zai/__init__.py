"""A mock of chat.z.ai."""
