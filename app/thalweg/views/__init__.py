"""What the panels draw."""
