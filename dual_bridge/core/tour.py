"""The question of the demo's tour: the screen asks it, and the mock sites know their answers."""

QUESTION = "Our app runs on Postgres. Should its background jobs be queued there, or in Redis?"
