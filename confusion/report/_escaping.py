"""How a user's text stays text in the formats that Jinja2 does not escape for."""

import re
import unicodedata

# Markup, and what GitHub would turn into a link, a mention or an emoji.
_SPECIAL_IN_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~#&!$@]|:(?=\S)|(?<=www)\.", re.IGNORECASE)
# Everything but ASCII letters, digits and harmless punctuation.
_SPECIAL_IN_TEX = re.compile(r"[^\w .,:;()/+=']|[_\x80-\U0010ffff]")

_TEX_SPELLINGS = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    # In braces, or TeX would read them as part of the command or the dash beside them.
    **{char: f"{{{char}}}" for char in "[]*-"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "œ": r"\oe{}",
    "Œ": r"\OE{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "†": r"\dag{}",
    "…": r"\dots{}",
    "−": "$-$",
    "×": r"$\times$",
    "∞": r"$\infty$",
    "↓": r"$\downarrow$",
    "→": r"$\rightarrow$",
    "∅": r"$\emptyset$",
    '"': r'\texttt{"}',
    "“": "``",
    "”": "''",
    "’": "'",
    "–": "--",
    "\N{NO-BREAK SPACE}": "~",
    "\N{LEFT-TO-RIGHT MARK}": "",
}
_TEX_ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING BREVE}": "u",
    "\N{COMBINING DOT ABOVE}": ".",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "H",
    "\N{COMBINING CARON}": "v",
    "\N{COMBINING CEDILLA}": "c",
}


class Verbatim(str):
    """Markdown that is already safe, and is written as it is."""


def markdown_text(value: object) -> str:
    if isinstance(value, Verbatim):
        return value
    return _SPECIAL_IN_MARKDOWN.sub(lambda match: f"\\{match[0]}", str(value))


def tex_text(value: object) -> str:
    """The value as text that every TeX engine compiles, and that none takes for a command."""
    return _SPECIAL_IN_TEX.sub(lambda match: _tex_character(match[0]), str(value))


def _tex_character(char: str) -> str:
    if char in _TEX_SPELLINGS:
        return _TEX_SPELLINGS[char]
    if char.isascii():
        return f"{{{char}}}" if char.isprintable() else " "
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _TEX_ACCENTS:
        return f"\\{_TEX_ACCENTS[marks[0]]}{{{letter}}}"
    return f"\\confusionchar{{{ord(char):04X}}}"  # a command that tables.tex defines
