"""The teachers, behind one interface."""
