"""Routing, scheduling and caching, shared by every front end."""
