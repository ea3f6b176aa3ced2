class BadInput(ValueError):
    """Something that a person or a model can put right. The message is one line: the cause, then the fix."""
