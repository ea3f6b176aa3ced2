"""Fipple, an open music tutor. It offers its command line; no Python names are offered yet."""
