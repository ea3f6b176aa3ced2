"""From the learner's words to what they mean. Nothing here changes the machine."""
