"""Runs the dialogue against a machine, a teacher and a journal."""
