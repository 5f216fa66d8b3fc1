"""Incremental framing and patch formats. No I/O."""
