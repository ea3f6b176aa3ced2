"""Taking a streamed reply apart."""
