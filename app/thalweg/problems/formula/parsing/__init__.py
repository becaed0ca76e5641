"""The stages that turn typed text into a tree. `formula/reading.py` calls them in order."""
