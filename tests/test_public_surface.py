"""What is public is kept for ever. Add to public_surface.txt on purpose, and never remove."""

import dataclasses
import inspect
import json
import subprocess
import sys
import typing
from pathlib import Path

import pytest
import typer

import confusion as cf
from confusion import frames, report
from confusion._cli.main import app
from confusion._jobs.job import JOB_KEYS, RULE_KEYS

HERE = Path(__file__).parent
KEYED_BY_NAME = {"metrics", "baseline_metrics", "differences", "definitions", "about", "keep"}


def parameters(function):
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.VAR_KEYWORD:
            yield from (f"{name}=" for name in typing.get_args(each.annotation)[0].__annotations__)
        elif each.name != "self" and not each.name.startswith("_"):
            yield "_" if each.kind is each.POSITIONAL_ONLY else f"{each.name}="


def names():
    for module in (cf, frames, report):
        for name in module.__all__:
            value, full = getattr(module, name), f"{module.__name__}.{name}"
            yield f"{full}({', '.join(parameters(value))})" if inspect.isfunction(value) else full
            if dataclasses.is_dataclass(value) and inspect.isclass(value):
                for member in dict.fromkeys([*inspect.get_annotations(value), *vars(value)]):
                    if member.startswith("_"):
                        continue
                    found = getattr(value, member, None)
                    call = f"({', '.join(parameters(found))})" if inspect.isfunction(found) else ""
                    yield f"{full}.{member}{call}"
    overall = cf.evaluate(cf.count(actual=[1], predicted=[1])).overall
    yield from (f"Slice.{name}" for name in dir(overall) if not name.startswith("_"))
    for name, command in typer.main.get_command(app).commands.items():
        yield f"command {name}"
        yield from (
            f"command {name} {o}" for each in command.params for o in each.opts if o[0] == "-"
        )
    yield from (f"job {key}" for key in JOB_KEYS)
    yield from (f"job rule.{key}" for key in RULE_KEYS)


def json_keys(value, path):
    if isinstance(value, list):
        for each in value:
            yield from json_keys(each, path)
    elif (
        isinstance(value, dict) and "value" not in value
    ):  # an estimate's keys are the same everywhere
        for key, each in value.items():
            yield f"{path}{key}"
            yield from () if key in KEYED_BY_NAME else json_keys(each, f"{path}{key}.")


def surface():
    stored = (
        cf.Evaluation.from_json(path.read_bytes()) for path in HERE.glob("fixtures/v*/**/*.json")
    )
    return sorted({*names(), *json_keys([json.loads(each.to_json()) for each in stored], "json ")})


def test_the_public_surface_is_as_listed():
    assert surface() == (HERE / "public_surface.txt").read_text().splitlines()


def test_nothing_else_is_public():
    for module in (cf, frames, report):
        visible = {name for name in vars(module) if not name.startswith("_")}
        assert visible - {"frames", "report"} == set(module.__all__) - {"__version__"}


USAGE = """
import confusion as cf
from confusion import frames, report
m = cf.count(actual=[1], predicted=[1])
values: list[float] = [cf.mcc(m), cf.mcc(m.counts(1)), cf.macro(cf.fbeta(2))(m)]
frames.table(frames.count_by("a.csv", by=["x"]), [cf.accuracy, cf.recall, "f1"])
page: str = report.html(cf.evaluate(cf.merge([m, m]), positive=1), paper="letter")
cf.recall(m)  # wrong
cf.evaluate(m, postive=1)  # wrong
frames.evaluate("a.csv", missing="ignore")  # wrong
cf.recal  # wrong
"""


def test_mypy_accepts_right_uses_and_rejects_wrong_ones(file):
    command = [sys.executable, "-m", "mypy", "--strict", file(USAGE, "usage.py")]
    output = subprocess.run(
        command, cwd=HERE.parent, capture_output=True, text=True, check=False
    ).stdout
    flagged = {int(line.split(":")[1]) for line in output.splitlines() if ": error:" in line}
    assert flagged == {
        i for i, line in enumerate(USAGE.splitlines(), 1) if line.endswith("# wrong")
    }


@pytest.mark.parametrize("module", [cf, frames, report], ids=lambda module: module.__name__)
def test_each_public_function_explains_its_arguments_and_has_an_example(module):
    for name in module.__all__:
        if inspect.isfunction(function := getattr(module, name)):
            assert ">>> " in function.__doc__, name
            for argument in inspect.signature(function).parameters:
                assert f"    {argument}: " in function.__doc__, (name, argument)
