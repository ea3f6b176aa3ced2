"""Where each note's sound comes from: Fipple's model of the instruments, or a SoundFont."""
