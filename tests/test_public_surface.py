"""What the user docs show is kept. Add to public_surface.txt on purpose, and never remove."""

import inspect
import json
import re
import subprocess
import sys
import typing
from pathlib import Path

import pytest
import typer

import confusion as cf
from confusion import frames, report
from confusion._cli.main import app
from confusion._jobs.flags import FLAGS
from confusion._jobs.job import JOB_KEYS, RULE_KEYS

HERE = Path(__file__).parent
KEYED_BY_NAME = {"metrics", "baseline_metrics", "differences", "definitions", "about", "keep"}


def parameters(function):
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.VAR_KEYWORD:
            yield from (f"{name}=" for name in typing.get_args(each.annotation)[0].__annotations__)
        elif each.name != "self" and not each.name.startswith("_"):
            yield "_" if each.kind is each.POSITIONAL_ONLY else f"{each.name}="


def shown_in_the_docs():
    """The code in the README and the user docs, and the words of that code."""
    pages = [HERE.parent / "README.md", *(HERE.parent / "docs").glob("*.md")]
    text = "\n".join(page.read_text() for page in pages if page.name != "architecture.md")
    code = "\n".join(re.findall(r"```.*?```|`[^`\n]+`|::: [\w.]+", text, re.DOTALL))
    return code, set(re.findall(r"--?[\w-]+|\w+", code))


def described(name, value):
    """Options that are also flags are listed once, as flags."""
    if not inspect.isfunction(value):
        return name
    flags = {f"{flag.field}=" for flag in FLAGS}
    arguments = list(parameters(value))
    if len(flags.intersection(arguments)) > 10:
        arguments = [argument for argument in arguments if argument not in flags] + ["FLAGS"]
    return f"{name}({', '.join(arguments)})"


def python_names():
    code, words = shown_in_the_docs()
    slice_type = type(cf.evaluate(cf.count(actual=[1], predicted=[1])).overall)
    exported = [(module, name) for module in (cf, frames, report) for name in module.__all__]
    for module, name in exported:
        value = getattr(module, name)
        if name in words and not isinstance(value, cf.Metric):
            yield described(f"{module.__name__}.{name}", value)
    types = [getattr(module, name) for module, name in exported]
    for kind in (kind for kind in [*types, slice_type] if inspect.isclass(kind)):
        for member in {*inspect.get_annotations(kind), *vars(kind)}:
            if re.search(
                rf"(?<!cf)(?<!frames)(?<!report)\.{member}\b", code
            ) and not member.startswith("_"):
                yield described(f"{kind.__name__}.{member}", getattr(kind, member, None))


def command_names():
    for name, command in typer.main.get_command(app).commands.items():
        yield f"command {name}"
        yield from (f"command {name} {p.opts[0]}" for p in command.params if p.opts[0][0] == "-")
    flags = {flag.key for flag in FLAGS}
    yield from (f"job {key}" for key in JOB_KEYS if key not in flags)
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
    return sorted({*python_names(), *command_names()})


def test_the_public_surface_is_as_listed():
    assert surface() == (HERE / "public_surface.txt").read_text().splitlines()


def test_each_metric_in_the_docs_is_exported():
    assert all(getattr(cf, metric.name) is metric for metric in cf.catalogue)


def test_each_flag_is_a_job_key_and_a_keyword():
    keywords = inspect.signature(frames.evaluate).parameters
    assert all(flag.key in JOB_KEYS and flag.field in keywords for flag in FLAGS)


@pytest.mark.parametrize("path", sorted(HERE.glob("fixtures/v*/**/*.json")), ids=lambda p: p.name)
def test_each_key_that_a_release_stored_is_still_written(path):
    written = json.loads(cf.Evaluation.from_json(path.read_bytes()).to_json())
    assert set(json_keys(json.loads(path.read_bytes()), "")) <= set(json_keys(written, ""))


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
