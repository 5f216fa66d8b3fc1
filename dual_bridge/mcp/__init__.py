"""`dual-bridge mcp`: the chats as tools of an agent."""
