"""Mistral's Le Chat."""
