"""A mock of chat.mistral.ai."""
