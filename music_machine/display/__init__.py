"""Engraved notation, and where each note lies in it."""
