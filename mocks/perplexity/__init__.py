"""A mock of www.perplexity.ai."""
