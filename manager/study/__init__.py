"""Studies: a protocol, the participants' way through it, and what comes of that."""
