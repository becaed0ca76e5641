"""An objective that the user gives as Python functions."""
