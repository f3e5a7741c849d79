"""Tools that make packs. Never part of the binary."""
