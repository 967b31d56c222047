"""The first pass: from rows to their distinct combinations, by Polars or by another engine."""
