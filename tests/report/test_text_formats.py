import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import confusion as cf
from confusion import frames, report
from tests.helpers import binary, count, refused, table
from tests.report.cases import HOSTILE, NAMES, case


class Parsed(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.parts = [], []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if self.lasttag not in ("style", "script"):
            self.parts.append(text)

    @property
    def text(self):
        return " ".join(" ".join(self.parts).split())


def text_of(ev, **look):
    return Parsed(report.html(ev, **look)).text


@pytest.mark.parametrize("name", NAMES)
def test_no_number_leaks_out_raw_and_nothing_is_fetched(name, request):
    page = Parsed(report.html(case(name, request)))
    assert not re.search(r"\b(nan|inf|None)\b|\d\.\d+e[+-]\d", page.text)
    links = (
        value
        for _, attributes in page.tags
        for key, value in attributes.items()
        if key in ("src", "href")
    )
    assert all(link.startswith(("#", "data:")) for link in links)


def test_compas_shows_the_published_rates_in_a_small_page(request):
    markup = report.html(case("compas", request))
    assert all(
        rate in markup for rate in ("44.85%", "23.45%", "27.99%", "47.72%", "under four fifths")
    )
    assert len(markup.encode()) < 200_000


def test_imagenet_lists_every_class(request):
    ev = case("imagenet", request)
    markup = report.html(ev)
    text = Parsed(markup).text
    assert all(name in text for name in ev.settings.names.values())
    assert len(markup.encode()) <= 1_500_000


def test_either_orientation():
    ev = cf.evaluate(binary(tp=10, fp=35, fn=40, tn=15))
    assert "Actual 0 1 total 0 TN 15 30% FP (Type I) 35 70% 50 1 FN (Type II) 40" in text_of(ev)
    assert "Predicted 0 1 total 0 TN 15 30% FN (Type II) 40 80% 55" in text_of(
        ev, display_rows="predicted"
    )


def test_classes_come_worst_first_and_terms_use_the_users_labels():
    ev = cf.evaluate(
        table([[9, 1, 0], [0, 2, 8], [0, 5, 5]], ["ant", "bee", "cow"]), names={"bee": "honey bee"}
    )
    text = text_of(ev)
    worst, middle, best = (
        re.search(rf"{missed} \S+ to \S+ {count}", text).start()
        for missed, count in (("80.0%", "8 of 10"), ("50.0%", "5 of 10"), ("10.0%", "1 of 10"))
    )
    assert worst < middle < best
    assert "A miss (Type II error): it was “honey bee”, and the model said another class" in text


def test_an_undefined_value_is_shown_with_its_reason(request):
    assert "Precision is undefined for “cat”" in text_of(case("cats and dogs", request))


def test_scores_come_with_their_caution(request):
    text = text_of(case("scores", request))
    assert all(words in text for words in ("ROC curve", "Cheapest", "worse on new data", "McNemar"))


def test_provenance(file):
    text = text_of(
        frames.evaluate(file("actual,predicted\n1,1\n,0\n"), missing="drop", about={"model": "v7"})
    )
    assert "1 because the actual class is missing" in text
    assert "Model v7" in text
    assert re.search(r"rows.csv \(2 rows\) SHA-256 [0-9a-f]{64}", text)


class TestUsersTextStaysText:
    def test_in_html_and_notebooks(self, request):
        ev = case("hostile", request)
        framed = Parsed(ev._repr_html_())
        assert [tag for tag, _ in framed.tags] == ["iframe"]
        for markup, scripts in ((report.html(ev), 1), (framed.tags[0][1]["srcdoc"], 0)):
            page = Parsed(markup)
            tags = [tag for tag, _ in page.tags]
            assert (tags.count("script"), tags.count("img"), tags.count("style")) == (scripts, 0, 1)
            assert all(label in page.text for label in HOSTILE[:3])
            assert "\x1b" not in markup

    def test_in_markdown(self, request):
        page = Parsed(
            MarkdownIt().enable("table").render(report.markdown(case("hostile", request)))
        )
        assert not {"script", "img", "a"} & {tag for tag, _ in page.tags}
        assert all(label in page.text for label in HOSTILE[:3])

    def test_in_xml(self, request, tmp_path):
        report.write(case("hostile", request), tmp_path / "rules.xml")
        failures = ElementTree.parse(tmp_path / "rules.xml").findall(".//failure")
        assert len(failures) == 4
        assert any(HOSTILE[0] in each.get("message") for each in failures)


class TestTemplates:
    EVALUATION = cf.evaluate(count("ab", "ab"))

    def test_a_folder_overrides_partials_styles_and_blocks(self, file):
        file(b"\x89PNG", "look/logo.png")
        file('<img class="logo" alt="Firm" src="{{ asset("logo.png") }}">', "look/brand.html")
        file(":root { --accent: teal }", "look/custom.css")
        file("Signed by the board", "look/sections/signoff.html")
        base = '{% extends "builtin/report.html" %}{% block end %}On {{ page.title }}{% endblock %}'
        markup = report.html(
            self.EVALUATION, templates=file(base, "look/report.html").parent, title="A & B"
        )
        for part in (
            "data:image/png;base64,iVBORw==",
            "--accent: teal",
            "Signed by the board",
            "On A &amp; B",
        ):
            assert part in markup

    @pytest.mark.parametrize(
        ("name", "content", "cause"),
        [
            ("brand.html", "{{ nothing }}", "'nothing' is undefined"),
            ("brand.html", "\n{% if %}", "line 2"),
            ("custm.css", "", "Did you mean 'custom.css'"),
        ],
    )
    def test_mistakes_are_named(self, file, name, content, cause):
        with refused(cause):
            report.html(self.EVALUATION, templates=file(content, f"look/{name}").parent)
