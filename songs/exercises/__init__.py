"""Short pieces for one learner: those that a teacher writes, and those that rules make."""
