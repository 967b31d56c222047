"""How a user's text stays text in the formats that Jinja2 does not escape for."""

import re
import unicodedata

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~#&!$@]|:(?=\S)|(?<=www)\.", re.IGNORECASE)


def markdown_text(value: object) -> str:
    return _MARKDOWN.sub(lambda found: f"\\{found[0]}", str(value))


_SPELLED = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]*-"},  # which would join what stands beside them
    **dict(
        zip(
            "\\~^<>|`",
            map(
                "\\text{}{{}}".format,
                ["backslash", "asciitilde", "asciicircum", "less", "greater", "bar", "asciigrave"],
            ),
            strict=True,
        )
    ),
    **{
        char: f"\\{name}{{}}"
        for char, name in zip(
            "ßæÆøØœŒłŁ†…",
            ["ss", "ae", "AE", "o", "O", "oe", "OE", "l", "L", "dag", "dots"],
            strict=True,
        )
    },
    **{
        char: f"${name}$"
        for char, name in zip(
            "−×∞↓→∅",
            ["-", *map("\\{}".format, ["times", "infty", "downarrow", "rightarrow", "emptyset"])],
            strict=True,
        )
    },
    '"': '\\texttt{"}',
    "“": "``",
    "”": "''",
    "’": "'",
    "–": "--",
    "\N{NO-BREAK SPACE}": "~",
    "\N{LEFT-TO-RIGHT MARK}": "",
}


_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def tex_text(value: object) -> str:
    """Any text, such that every engine compiles it, and none takes it for a command."""
    return re.sub(r"[^\w .,:;()/+=']|[_\x80-\U0010ffff]", lambda found: _char(found[0]), str(value))


def _char(char: str) -> str:
    if char in _SPELLED:
        return _SPELLED[char]
    if char.isascii():
        return f"{{{char}}}" if char.isprintable() else " "
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"\\confusionchar{{{ord(char):04X}}}"
