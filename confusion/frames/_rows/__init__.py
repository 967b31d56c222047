"""A second pass, row by row, for what no group-by can count."""
