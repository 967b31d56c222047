"""Sharing work among the cores. NumPy and Polars release Python's lock, so threads suffice."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = 2  # each holds a part of the rows, so more would cost memory


def in_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """As `map`, a few items at a time. Results and errors come in the order of the items."""
    if len(items) < 2:
        yield from map(function, items)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(THREADS) as pool:
        running = [pool.submit(function, item) for item in items[:THREADS]]
        for item in items[THREADS:]:
            result = running.pop(0).result()
            running.append(pool.submit(function, item))
            yield result
        yield from (future.result() for future in running)
