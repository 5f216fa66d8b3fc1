"""Steering that the relay cannot follow."""

from dual_bridge.core.phrase import ErrorWording

NEEDS_TWO_WINDOWS = ErrorWording(
    "NEEDS_TWO_WINDOWS", "The relay runs between two windows. Name two sites with --sites."
)
CONSENT_REQUIRED = ErrorWording(
    "CONSENT_REQUIRED",
    "Answers would pass from one provider to the other. Pass --yes to allow that for this run.",
)
RELAY_IS_OFF = ErrorWording("RELAY_IS_OFF", "The relay is off. Turn it on first.")
NOT_HELD = ErrorWording("NOT_HELD", "That forward is no longer held. Wait for the next one.")
NOTHING_TO_CARRY_ON = ErrorWording(
    "NOTHING_TO_CARRY_ON", "Nothing is paused or waiting, so there is nothing to continue."
)
HARD_CAP = ErrorWording(
    "HARD_CAP", "No run gets more than {limit} forwards. Start a new one with a new message."
)
BAD_DIRECTION = ErrorWording("BAD_SETTING", "--direction takes both, 1to2 or 2to1, not {value}.")
NO_ANSWER_TO_START_FROM = ErrorWording(
    "NOTHING_TO_CARRY_ON",
    "The relay is on, but no finished answer waits to be forwarded. "
    "Write a message, or retry the last turn.",
)
NEEDS_SPEAKERS = ErrorWording(
    "BAD_USAGE", "A discussion takes 2 to {most} chats. Name them with --sites."
)
NO_DIRECTION = ErrorWording(
    "BAD_USAGE", "A discussion has no direction: the chats speak in the order of their windows."
)
EMPTY_ROLE = ErrorWording(
    "BAD_USAGE", "The role of window {window} is empty. Describe it, or name one of: {presets}."
)
TWO_ROLES = ErrorWording("BAD_USAGE", "Window {window} is given two roles. Give it one.")
TOO_MANY_ROLES = ErrorWording(
    "BAD_USAGE", "There are more roles than the {count} windows. Give each window one at most."
)
