"""The gloves and the sensor flute: latency, punctuality, release and faults."""
