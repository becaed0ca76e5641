"""The start of a fit that has none, found by a seeded search that knows no model by name."""
