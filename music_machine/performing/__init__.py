"""From a passage to the tones of a performance of it, for the learner to copy or to play with."""
