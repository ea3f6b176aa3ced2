"""Whose turn it is, and what happens next. It does no I/O."""
