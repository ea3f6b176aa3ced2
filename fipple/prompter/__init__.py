"""The teleprompter as a page, for a phone or a second computer."""
