"""The values that add: counts, matrices, groups, paired predictions and scores."""
