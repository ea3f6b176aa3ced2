"""The firmware's core, run on this computer."""
