"""A message in, replies out, whatever carries them."""
