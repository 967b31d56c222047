"""From rows to their distinct combinations: one `Query`, and two engines that answer it."""
