"""Sets a workshop up for a learner, from this computer's settings and data."""
