"""The question of the demo's tour: the screen asks it, and the mock sites know their answers."""

from dual_bridge.i18n import N_

QUESTION = N_("Our app runs on Postgres. Should its background jobs be queued there, or in Redis?")
