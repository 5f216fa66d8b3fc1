"""Two AI chats from your own Chrome, side by side in one terminal."""

__version__ = "0.1.0"
