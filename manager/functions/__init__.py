"""The functions that a teacher can call, and their carrying out."""
