"""From tidy records to what an evaluation is given."""

from dataclasses import replace

from confusion._base.labels import Label
from confusion._result.counted import Counted, Excluded
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.clusters import census_of
from confusion.frames._cleaning.guards import doubts_about_scores
from confusion.frames._cleaning.samples import build_samples


def assemble(cleaned: Cleaned, positive: Label | None) -> Counted:
    query, reading = cleaned.cleaners[0].part.query, cleaned.cleaners[0].reading
    classes, samples = build_samples(cleaned, query.groups, reading, positive)
    if not reading.matrix_rows:
        found = {r: query.names[r] for r in query.names if not r[-1].isdigit()}
        reading = replace(reading, **found, by=[query.names[role] for role in query.groups])  # type: ignore[arg-type]
    return Counted(
        classes=classes,
        samples=samples,
        reading=reading,
        census=census_of(cleaned.records) if reading.cluster else None,
        excluded=[
            Excluded(why, int(rows)) for why, rows in sorted(cleaned.excluded.items()) if rows
        ],
        notes=[*cleaned.notes, *doubts_about_scores(cleaned.records, reading)],
        group_orders=cleaned.orders,
    )
