"""The stage's colours."""

from pygame import Color

BACKDROP = Color("#171c28")
PANEL = Color("#232a3b")
RAISED = Color("#353e55")
HOVER = Color("#475272")
TEXT = Color("#f1f3f8")
QUIET = Color("#a6afc3")
DISABLED = Color("#667089")
ACCENT = Color("#ffc14d")
GO = Color("#58d6a0")
STOP = Color("#ff7a70")
POINTER = Color("#d926c9")
LEARNER = Color("#2f5fb3")

PAPER = Color("#fffdf7")
INK = Color("#1b2030")
FAINT_INK = Color("#5d6476")
SELECTED = Color("#fff1c9")
WOOD = Color("#d9b380")
GLOVE = Color("#606b87")
