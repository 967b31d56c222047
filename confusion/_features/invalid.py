"""How often is the answer none of the classes, and what does that do to the figures?"""

from collections.abc import Iterator

from confusion._base.labels import number_of
from confusion._base.text import amount, listing, percent, quoted
from confusion._counts.answers import Answers
from confusion._metrics.accuracy import accuracy, invalid_rate
from confusion._metrics.arithmetic import actual_positives
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import quote
from confusion._result.plan import Analysis, Measures
from confusion._result.records import Finding, finding
from confusion._stats.support import support

_FEWEST_STRAYS = 2  # classes that are predicted but never actual, for a warning


def _invalid_answers(ev: Evaluation) -> Iterator[Finding]:
    answers: Answers = ev.overall.kinds["answers"]
    if not (ev.invalid and ev.invalid.rows):
        return
    if ev.reading.invalid == "drop":
        treatment = "They are left out. If they counted as wrong"
        accuracy_otherwise = accuracy(answers.as_wrong(ev.positive))
    else:
        treatment = "They count as wrong. Without them"
        accuracy_otherwise = accuracy(answers.valid())
    commonest = ""
    if ev.invalid.commonest:
        text, rows = ev.invalid.commonest[0]
        commonest = f", most often {'no answer' if text is None else quote(text)} ({amount(rows)})"
    yield finding(
        "invalid_answers",
        f"{percent(ev.metrics[invalid_rate.name].value)} of the answers are invalid:",
        f"{support(invalid_rate, answers)}{commonest}. "
        f"{treatment}, accuracy would be {percent(accuracy_otherwise)}.",
    )


def _stray_notes(ev: Evaluation) -> Iterator[Note]:
    """A warning where predictions that no row really is look like invalid answers."""
    if ev.reading.invalid or ev.overall.classes.declared or not ev.reading.predicted:
        return
    strays = [
        result.label
        for result in ev.classes
        if result.counts.fp and not actual_positives(result.counts)
    ]
    if len(strays) >= _FEWEST_STRAYS and any(number_of(label) is None for label in strays):
        yield Note(
            "If stray answers are no classes, add --invalid wrong or --invalid drop. Each counts "
            f"as a class of its own here: {listing(map(quoted, strays), most=3)}.",
            warning=True,
        )


INVALID = Analysis(
    key="invalid",
    needs=("answers",),
    measures=lambda plan, overall: Measures(of_slices=[invalid_rate]),
    finders=(_invalid_answers,),
)
STRAYS = Analysis(key="strays", needs_negatives=True, needs=("matrix",), notes=_stray_notes)
