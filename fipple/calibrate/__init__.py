"""The walk through a rig's calibration, at a terminal."""
