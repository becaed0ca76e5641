"""Holds one command, `python -m thalweg.views.course`."""
