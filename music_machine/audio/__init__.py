"""The mixer, its voices, and the sound device."""
