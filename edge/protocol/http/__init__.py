"""HTTP, parsed by h11: our own API, LibreTranslate's, monitoring and the page."""
