"""The things that can be minimised."""
