"""Files that both `frames` and `report` touch: stored results, and writing whole or not at all."""
