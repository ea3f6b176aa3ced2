"""Makes the weights that Fipple ships. docs/teachers.md and docs/coach.md have the recipes."""
