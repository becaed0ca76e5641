"""The judge of runs that have constraints."""
