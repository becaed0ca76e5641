"""Questions that take many runs to answer, one file each."""
