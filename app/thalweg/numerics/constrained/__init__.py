"""What the methods for constrained problems share."""
