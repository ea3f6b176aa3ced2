"""A practice session and its judges. No I/O: times come in, events go out."""
