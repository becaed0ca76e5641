"""The vocabulary that every other layer speaks."""
