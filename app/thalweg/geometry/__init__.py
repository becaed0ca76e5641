"""What several panels share: shapes, conics, the map's plane, the current step and typesetting."""
