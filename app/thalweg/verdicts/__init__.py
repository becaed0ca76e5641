"""The judge, which says how a run ended, and its tests of a point."""
