"""Everything bound to musical time: practice, judging, haptics, sound, instruments and the score display."""
