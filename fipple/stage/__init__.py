"""The stage: one window with the score, the fingering chart, the controls and the conversation."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
