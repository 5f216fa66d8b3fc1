"""Mock chat sites: their pages and their server."""
