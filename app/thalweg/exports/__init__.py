"""Files that a scene can be saved as."""
