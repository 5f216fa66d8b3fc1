"""A chat with an OpenAI-compatible endpoint."""
