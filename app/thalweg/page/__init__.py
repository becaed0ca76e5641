"""Puts the page together from the files in `static/`."""
