"""Checking a site, mending its profile, and describing it to a maintainer."""
