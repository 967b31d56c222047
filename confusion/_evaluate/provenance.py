"""What a reader of added results must be told: which models made them, and which days they lack."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from confusion._base.calendar import cadence, missing_periods, span_of_dates
from confusion._base.errors import InputError
from confusion._base.text import listing, quoted
from confusion._evaluate.addends import Addend
from confusion._result.counted import Note

# The keys of `about` that name the model, such as model, model_version and checkpoint.
_NAMES_THE_MODEL = re.compile(r"model|checkpoint|\Aversion\Z", re.IGNORECASE)


def _model_facts(part: Addend) -> dict[str, str]:
    about = part.settings.about
    return {key: about[key] for key in sorted(about) if _NAMES_THE_MODEL.search(key)}


def _model_of(part: Addend) -> str:
    return ", ".join(_model_facts(part).values())


def _by_date(parts: Sequence[Addend]) -> Mapping[datetime.date | None, Sequence[Addend]]:
    same_date: defaultdict[datetime.date | None, list[Addend]] = defaultdict(list)
    for part in parts:
        same_date[part.settings.as_of].append(part)
    return same_date


def refuse_two_models(parts: Sequence[Addend], *, rows_are_distinct: bool) -> None:
    """Raise if one date has results of two models, whose sum would describe neither."""
    remedy = "Render each alone, or compare them on the same rows with --baseline."
    for date, results in _by_date(parts).items():
        when = f"for {date}" if date else "without a date"
        models = sorted(set(filter(None, map(_model_of, results))))
        if len(models) > 1:
            raise InputError(
                f"The results {when} are of different models: {listing(map(quoted, models))}. "
                f"{remedy}"
            )
        titles = sorted(set(filter(None, (part.settings.title for part in results))))
        all_name_their_model = all(map(_model_of, results))
        if len(titles) > 1 and not (rows_are_distinct or all_name_their_model):
            raise InputError(
                f"The results {when} have different titles, {listing(map(quoted, titles))}, so "
                f"they may be of different models. {remedy} If they are one model's results on "
                'different rows, add --overlap add (overlap="add").'
            )


def about_all(parts: Sequence[Addend], latest: Addend) -> dict[str, str]:
    """The latest result's `about`, in which each key that names the model lists all of them."""
    names_by_key: defaultdict[str, list[str]] = defaultdict(list)
    for part in parts:
        for key, name in _model_facts(part).items():
            if name not in names_by_key[key]:
                names_by_key[key].append(name)
    models = {key: ", then ".join(names) for key, names in names_by_key.items()}
    return {**latest.settings.about, **models}


def warnings_about(parts: Sequence[Addend]) -> Iterator[Note]:
    """Warnings of a change of model and of missing days. `parts` are oldest first."""
    with_rows = [part for part in parts if part.rows.counted]
    if models := _model_changes(with_rows):
        yield Note(f"The model changed, so these figures mix several: {models}.", warning=True)
    if missing := _missing_days(parts, with_rows):
        yield Note(f"There are no rows for {missing}.", warning=True)


def _model_changes(parts: Sequence[Addend]) -> str:
    """Each model with its dates, in words. It is empty if there was only one model."""
    named = [part for part in parts if _model_of(part)]
    if len(set(map(_model_of, named))) < 2:
        return ""
    stretches = []
    for model, results in groupby(named, _model_of):
        stretches.append(f"{quoted(model)} ({span_of_dates(_dates(results)) or 'no date'})")
    return listing(stretches)


def _missing_days(parts: Sequence[Addend], with_rows: Sequence[Addend]) -> str:
    """The periods without rows, in words. They go by the rows' dates, or else the results'."""
    periods = [period for part in with_rows for period in part.periods]
    if periods:
        return missing_periods(periods, periods, with_rows[0].reading.every)
    dates = _dates(parts)
    if len(set(dates)) < 2:
        return ""
    if any(part.first_date != part.settings.as_of for part in parts):
        return ""  # that part is itself a sum, whose notes already say what it lacks
    return missing_periods(_dates(with_rows), dates, cadence(dates))


def _dates(parts: Iterable[Addend]) -> list[datetime.date]:
    return [part.settings.as_of for part in parts if part.settings.as_of]
