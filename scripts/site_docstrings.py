"""Prepares docstrings for the site, as an extension of the reader that mkdocstrings uses."""

import inspect
import re

import griffe

EXAMPLE = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)


class AsUsersSeeThem(griffe.Extension):
    def on_instance(self, *, obj, **_):
        if not obj.docstring:
            return
        text = obj.docstring.value
        if obj.is_function and obj.parent.is_module:
            # A decorator may have added the options, and Griffe reads the function beneath it.
            text = inspect.getdoc(griffe.dynamic_import(obj.path))
        # Examples have no heading, since doctest needs none. A fence marks them as code.
        obj.docstring.value = EXAMPLE.sub(r"```pycon\n\g<0>\n```", text)
