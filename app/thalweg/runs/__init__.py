"""Steps a scene's methods and records their rows."""
