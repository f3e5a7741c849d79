"""mDNS: a server advertises itself, and a client finds it."""
