"""Sizing the fight that a script or a save sets up: `ccdsl sim` and `ccdsl tune`."""
