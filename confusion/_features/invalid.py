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

_SEVERAL = 2


def _invalid_answers(ev: Evaluation) -> Iterator[Finding]:
    answers: Answers = ev.overall.kinds["answers"]
    if not (ev.invalid and ev.invalid.rows):
        return
    dropped = ev.reading.invalid == "drop"
    other = accuracy(answers.as_wrong(ev.positive) if dropped else answers.valid())
    commonest = ""
    if ev.invalid.commonest:
        text, rows = ev.invalid.commonest[0]
        commonest = f", most often {'no answer' if text is None else quote(text)} ({amount(rows)})"
    yield finding(
        "invalid_answers",
        f"{percent(ev.metrics[invalid_rate.name].value)} of the answers are none of the classes:",
        f"{support(invalid_rate, answers)}{commonest}. "
        f"They are {'left out' if dropped else 'counted as wrong'}; "
        f"{'counted as wrong' if dropped else 'without them'}, accuracy is {percent(other)}.",
    )


def _strays(ev: Evaluation) -> Iterator[Note]:
    if ev.reading.invalid or ev.overall.classes.declared or not ev.reading.predicted:
        return
    never = [c.label for c in ev.classes if c.counts.fp and not actual_positives(c.counts)]
    if len(never) >= _SEVERAL and any(number_of(label) is None for label in never):
        yield Note(
            "If stray answers are no classes, add --invalid wrong or --invalid drop. Each counts "
            f"as a class of its own here: {listing(map(quoted, never), most=3)}.",
            warning=True,
        )


INVALID = Analysis(
    key="invalid",
    needs=("answers",),
    measures=lambda plan, overall: Measures(of_slices=[invalid_rate]),
    finders=(_invalid_answers,),
)
STRAYS = Analysis(key="strays", needs=("matrix",), notes=_strays)
