"""Counting sequences and arrays. NumPy and Polars are used when handed their types."""
