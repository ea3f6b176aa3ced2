"""Works out from its meaning what a line of the learner's is, for the coach and the comfort rule."""
