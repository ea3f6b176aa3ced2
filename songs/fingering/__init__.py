"""Suggests a piano fingering where none is printed."""
