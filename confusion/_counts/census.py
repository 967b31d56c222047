"""How many clusters there are, in a form that adds though the same ones come back."""

from collections.abc import Sequence
from dataclasses import dataclass

MOST_KEPT = 256


@dataclass(frozen=True)
class Census:
    """The number of clusters, and the smallest hashes of their ids, which sample them."""

    count: int
    sketch: tuple[int, ...]

    @staticmethod
    def merge(parts: Sequence["Census"]) -> "Census":
        """Exact for few clusters, and for parts with all or none in common. Else within some 6%."""
        sketch = sorted({value for part in parts for value in part.sketch})[:MOST_KEPT]
        times = sum(value <= sketch[-1] for part in parts for value in part.sketch)
        count = round(sum(part.count for part in parts) * len(sketch) / max(times, 1))
        return Census(max(count, *(part.count for part in parts)), tuple(sketch))
