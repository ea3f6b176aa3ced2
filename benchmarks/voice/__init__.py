"""The spoken workshop, measured from the sound on a JACK loopback. `python -m benchmarks.voice --help`"""
