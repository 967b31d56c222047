"""Counting files and data frames.

A source is a path, a pattern or a list of them; a Polars DataFrame or LazyFrame; or a pandas,
PyArrow, DuckDB or PySpark frame, whose own engine does the counting.
"""

from confusion.frames._count import count, count_by, evaluate
from confusion.frames._results import history, table

__all__ = ["count", "count_by", "evaluate", "history", "table"]
