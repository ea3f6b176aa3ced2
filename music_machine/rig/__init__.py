"""Real gloves and the sensor flute. Times here are on the system's clock, unless said otherwise."""
