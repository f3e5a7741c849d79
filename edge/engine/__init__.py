"""The model process and its supervisor."""
