"""What every request and reply has in common."""
