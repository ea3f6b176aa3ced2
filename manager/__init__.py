"""Everything bound to conversation: the state machine, the reply parser, functions and teachers."""
