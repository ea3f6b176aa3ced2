"""How the coach holds a conversation."""
