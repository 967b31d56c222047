"""From tidy rows to counts: one loop gives each batch to everything that collects from it."""
