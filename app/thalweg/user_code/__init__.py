"""The guards round a user's own functions and methods."""
