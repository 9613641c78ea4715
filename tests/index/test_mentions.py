"""The look at a package's text that comes before parsing it."""

from types import SimpleNamespace

import pytest

from envsolve.wheels.mentions import mentions


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import os, imp", True),
        ("x = 1; from imp import reload", True),
        ("import collections\nclass A(collections.Mapping): ...", True),
        ("import collections.abc\ncollections.Mapping", True),
        ("import collections as c\nc.Mapping", True),
        ("from collections import (\n    deque,  # first\n    Mapping as M,\n)", True),
        ("from collections import deque, \\\r\n    Mapping", True),
        ("from collections import *", True),
        ("from xml.etree import cElementTree", True),
        ("from collections.abc import Mapping\nimport collections\ncollections.abc.Mapping", False),
        ("import importlib\nfrom . import imp\nimp = 1", False),
    ],
)
def test_only_a_name_that_an_import_leads_to_counts(text, expected):
    contents = SimpleNamespace(names=["a/__init__.py"], read=lambda name: text.encode())
    assert mentions(contents, ["imp", "collections.Mapping", "xml.etree.cElementTree"]) == expected


def test_a_module_whose_name_ends_in_import_is_no_keyword():
    contents = SimpleNamespace(names=["a.py"], read=lambda name: b"from zipimport import zipimporter\n")
    assert mentions(contents, ["zipimport.zipimporter"])
