"""The command's own process: its signals, its standard streams and its garbage collector."""
