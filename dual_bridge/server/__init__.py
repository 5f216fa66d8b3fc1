"""`dual-bridge serve`: the provider behind OpenAI's and Anthropic's APIs."""
