"""A mock of claude.ai."""
