"""Recipes: finding them, and running one."""
