"""What a user has set up, and its forms as a file and as a link."""
