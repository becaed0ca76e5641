"""What each panel of the page draws, one file a panel."""
