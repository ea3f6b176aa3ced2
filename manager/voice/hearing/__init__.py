"""From the microphone to a learner's turn."""
