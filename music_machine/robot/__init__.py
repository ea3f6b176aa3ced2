"""The robot teacher's body: its face, and a physical robot on a MIDI output."""
