"""A scene, the driver that runs it, and its result."""
