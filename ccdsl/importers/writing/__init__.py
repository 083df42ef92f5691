"""Writing records as declarations over `fifth`."""
