"""Names, warnings and runs in a row, wherever a rule is shown."""

import time
from xml.etree import ElementTree

import pytest
from prometheus_client.parser import text_string_to_metric_families

import confusion as cf
from confusion import report
from confusion._base.text import printable
from tests.helpers import binary, by_site, refused

GOOD, BAD = binary(90, 10, 10, 90), binary(50, 10, 50, 90)


def nights(counts, *rules):
    history = []
    for day, each in enumerate(counts, 1):
        ev = cf.evaluate(each, as_of=f"2026-01-{day:02}")
        history.append(cf.check(ev, rules, history=history).evaluation)
    return history


def floor(**keys):
    return cf.Rule(metric="recall", at_least=0.8, **keys)


def written(ev, tmp_path, suffix):
    report.write(ev, tmp_path / f"out.{suffix}")
    return (tmp_path / f"out.{suffix}").read_text()


def test_a_warning_is_reported_and_fails_nothing(tmp_path):
    outcome = cf.check(cf.evaluate(BAD), [floor(name="recall floor", severity="warn")])
    ev = outcome.evaluation
    assert outcome
    assert (ev.verdict, ev.rules[0].status) == ("pass", "warn")
    assert "1 of 1 rule gave a warning: “recall floor”" in report.markdown(ev)
    suite = ElementTree.fromstring(written(ev, tmp_path, "xml"))[0]
    assert (suite.get("name"), suite.get("failures")) == ("recall floor", "0")
    assert (ev.flat()["verdict"], ev.flat()["rule.recall floor.status"]) == (0, 2)
    assert cf.Evaluation.from_json(ev.to_json()).rules == ev.rules


def test_a_rule_fails_once_it_is_broken_so_many_times_in_a_row():
    history = nights([BAD, GOOD, BAD, BAD, BAD, GOOD], floor(consecutive=2))
    statuses = [ev.rules[0].status for ev in history]
    assert statuses == ["warn", "pass", "warn", "fail", "fail", "pass"]


def test_a_warning_can_wait_for_runs_in_a_row_too(tmp_path):
    first, second = nights([BAD, BAD], floor(consecutive=2, severity="warn"))
    assert (first.rules[0].status, second.rules[0].status) == ("pass", "warn")
    assert "<failure" not in written(first, tmp_path, "xml")


def test_two_groups_that_take_turns_are_no_run_of_failures():
    turns = [by_site(a=BAD, b=GOOD), by_site(a=GOOD, b=BAD)]
    assert nights(turns, floor(each="group", consecutive=2))[-1].verdict == "pass"


def test_a_drop_that_is_held_back_does_not_become_the_new_level():
    rule = cf.Rule(metric="recall", max_drop=0, consecutive=3)
    history = nights([GOOD] * 7 + [BAD] * 3, rule)
    assert [ev.rules[0].status for ev in history[-3:]] == ["warn", "warn", "fail"]


def test_empty_days_in_a_row_break_a_rule_on_the_input():
    empty = binary(0, 0, 0, 0)
    history = nights([GOOD, empty, empty], cf.Rule(min_rows=1, consecutive=2))
    assert [ev.verdict for ev in history] == ["pass", "pass", "fail"]


def test_mistakes_are_refused():
    with refused("2 rules are named 'x'"):
        cf.check(cf.evaluate(GOOD), [floor(name="x"), floor(name="x")])
    with refused("consecutive is a number of runs"):
        floor(consecutive=0)
    with refused("severity cannot be 'page'"):
        floor(severity="page")


def test_prometheus_reads_the_file(tmp_path):
    hostile = 'a "b"\\\n} 1\nup 0'
    groups = by_site(**{hostile: BAD, "b": GOOD})
    rules = [floor(name=hostile, each="group"), floor(severity="warn")]
    ev = cf.check(cf.evaluate(groups, as_of="1970-01-02"), rules).evaluation
    families = text_string_to_metric_families(written(ev, tmp_path, "prom"))
    samples = [sample for family in families for sample in family.samples]

    def value(name, **labels):
        (found,) = (
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )
        return found

    assert value("confusion_metric", metric="recall", scope="overall") == 0.7
    assert value("confusion_metric", metric="recall", group=printable(hostile)) == 0.5
    assert value("confusion_rule_failed", rule=hostile) == 1
    assert value("confusion_rule_status", rule="Recall must not be under 80%", status="warn") == 1
    assert value("confusion_rule_failed", severity="warn") == 1
    assert value("confusion_rows", state="counted") == 400
    assert value("confusion_as_of_timestamp_seconds") == 86400
    assert value("confusion_last_run_timestamp_seconds") == pytest.approx(time.time(), abs=600)
    assert len({(s.name, *s.labels.items()) for s in samples}) == len(samples)
