"""`dual-bridge serve`: the provider behind OpenAI's chat completions API."""
