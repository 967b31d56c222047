"""Groups whose category is not known. They are counted and shown, but are never the reference."""

import re
from collections.abc import Collection

from confusion._base.labels import Label
from confusion._counts.groups import Key

_UNKNOWN = re.compile(
    r"un(known|specified|disclosed|reported)|missing|declined?( to .*)?|prefer not.*|\?+|-+"
    r"|not (stated|specified|disclosed|given|provided|reported|known)|#?n/a|<?na>?|nan|null",
    re.IGNORECASE,
)
_CODE = re.compile(r"[A-Z]{2,5}")


def unknown_groups(keys: Collection[Key]) -> set[Key]:
    """The keys in which some column's value is missing, or is a word that says so."""
    unknown_keys: set[Key] = set()
    for place, values in enumerate(zip(*keys, strict=True)):
        unknown = _unknown_values(set(values))
        unknown_keys.update(key for key in keys if key[place] in unknown)
    return unknown_keys


def _unknown_values(values: set[Label | None]) -> set[Label | None]:
    """Those of one column's values that mean "not known", judged beside its other values."""
    unknown = {value for value in values if value is None or _UNKNOWN.fullmatch(str(value))}
    if "+" in values:
        unknown.discard("-")
    if any(_CODE.fullmatch(str(value)) for value in values - unknown):
        unknown.discard("NA")  # beside EU or APAC, it is a place
    return unknown
