"""Each option once: its keyword, its flag and its job key."""
