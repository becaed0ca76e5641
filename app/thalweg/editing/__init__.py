"""Opens a scene, and keeps it whole while the user changes it."""
