"""The methods that honour constraints, and what only they share."""
