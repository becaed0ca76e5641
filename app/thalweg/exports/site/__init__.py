"""The whole app as static files, with the engine in the page."""
