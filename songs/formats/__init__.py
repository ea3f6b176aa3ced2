"""One reader for each kind of song file."""
