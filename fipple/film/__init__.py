"""A reel as a film: the stage and its sound, made with no screen and no sound device."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
