"""A score's source as a page to engrave, with its notes tied to ours."""
