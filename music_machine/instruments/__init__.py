"""What the learner plays on."""
