"""Model packs: manifest, store and pack files."""
