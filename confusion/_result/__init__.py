"""The `Evaluation`, its records, and the words that describe them."""
