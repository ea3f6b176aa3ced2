"""Checks of this computer, each with the way to mend it."""
