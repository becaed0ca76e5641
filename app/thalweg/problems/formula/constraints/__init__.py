"""Constraints typed as text."""
