"""Measures a server on this machine."""
