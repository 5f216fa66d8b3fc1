"""The one Chat interface, and the kinds of chat behind it."""
