"""The glossary is in order, and its links lead to where each term is taught."""

import re
from functools import cache

import pytest

from tools import lessons

FOLDER = lessons.ROOT / "notebooks"
TEXT = (FOLDER / "glossary.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| \*\*(.+?)\*\* \| (.+) \|([^|]*)\|$", TEXT, re.M)


@cache
def sections(name):
    """The words under each heading, by its anchor."""
    prose = "\n".join(cell.source for cell in lessons.read(FOLDER / name).cells if cell.cell_type == "markdown")
    opening, *rest = re.split(r"^#{2,3} ", prose, flags=re.M)
    return {"": opening} | {each.partition("\n")[0].replace(" ", "-"): each for each in reversed(rest)}


def test_every_term_stands_once_in_order_under_its_letter():
    terms = [re.sub(r"\W", " ", term.lower()) for term, _, _ in ROWS]
    assert terms == sorted(set(terms)) and len(terms) == TEXT.count("\n| **")
    letters = re.findall(r"^## (.)$", TEXT, re.M)
    assert re.findall(r"\[(.)\]\(#\1\)", TEXT) == letters
    for letter, rows in zip(letters, re.split(r"^## .$", TEXT, flags=re.M)[1:], strict=True):
        assert {first.upper() for first in re.findall(r"^\| \*\*(.)", rows, re.M)} == {letter}


def test_every_link_leads_to_a_section_that_speaks_of_its_term():
    strays = []
    for term, meaning, links in ROWS:
        words = re.findall(r"\w+", " ".join([term, *re.findall(r"\*\*(.+?)\*\*", meaning)]).lower())
        for name, anchor in re.findall(r"\]\((\w+\.ipynb)#?(\S*)\)", links):
            if not any(word[:4] in sections(name).get(anchor, "").lower() for word in words):
                strays.append((term, name, anchor))
    assert strays == []


@pytest.mark.parametrize("path", lessons.paths(), ids=lambda path: path.stem)
def test_every_lesson_is_linked(path):
    assert TEXT.count(f"({path.name}") >= 5
