"""Further passes, row by row, for what no group-by can count."""
