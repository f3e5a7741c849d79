"""Trains a small student of one field from a teacher. `run.distill` gives the order of work."""
