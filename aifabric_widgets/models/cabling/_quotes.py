"""A vendor's prices, as a buyer would write them down: "DAC, $90; 400G AOC 10m - 250 USD each, Acme's offer".

A quote has a medium and a price, and may have a length and a speed, in any order. All else in it is a remark.
What could mean two things is refused, since a wrong guess would go unnoticed into a bill.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

from aifabric_widgets import _checks, _quantities
from aifabric_widgets.models.cabling import _on_sale

_LONGEST, _LONGEST_QUOTE = 4000, 200
_MOST_USD = 1e6
_METRES = {"k": 1000, "c": 0.01, "f": 0.3048, "m": 1}
_INVISIBLE = dict.fromkeys((0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF, *range(0x202A, 0x202F)))
_JOINERS = "[\u200c\u200d]"
_PLAIN = str.maketrans("–—−’", "---'")

_SPACE_IN_A_NUMBER = r"(?<=\d)[\u2009\u202f](?=\d{3}(?!\d))"
_SMALL = r"(?<![\d.$])(\d,\d{1,3}|\d*\.\d+|\d+)"
_AMOUNT = r"(?<![\d.])(?:\d+(?:[.,']\d+| \d{3}(?!\d))*|\.\d+)k?(?![.,']?\d)"
_CLEAR_AMOUNT = r"\d*([.,]\d\d?)?k?|[1-9]\d{0,2}(([, ]\d{3})+(\.\d\d?)?|([. ]\d{3})+,\d\d?)"
_DOLLARS = r"(?:\$|usd|dollars?)"
# A name such as "Dr Lee" is no transceiver.
_MEDIUM = rf"(?<![^\W_])(?!(?-i:[DFS]r\.? [A-Z][a-z]))({'|'.join(_on_sale.names())})(?:\d|'?s)?(?![^\W_])"
_LENGTH = rf"{_SMALL}[ -]?(km|cm|m|met(?:re|er)s?|ft|feet|foot)\b"
_SPEED = rf"{_SMALL} ?([gt])(?:base|bps|b/s|bit/s|be|b|ig)?\b"
_PRICE = rf"{_DOLLARS} ?({_AMOUNT})(?:{_DOLLARS}|ea|each)?(?!\w)|({_AMOUNT}) ?{_DOLLARS}(?! ?\d)"
# With no sign of dollars, a number among other words or numbers may be a count or a date.
_FILLER = r"(?:\W|\b(?:an?|at|for|is|up|to|costs?|price)\b)"
_BARE_PRICE = rf"{_FILLER}*?({_AMOUNT})(?: ?/? ?(?:each|ea))?\W*?(?:[,(]\W*[^\W\d].*)?"
_JOINT = rf"(?<!\d)[,\uff0c]|[,\uff0c](?!\d)|\|| and | / |(?<=\d) (?={_MEDIUM})"
_OTHER_MONEY = "(?:eur|euros?|gbp|pounds?|cny|rmb|yuan|jpy|yen|inr|chf|cad|aud|sgd)"
_DOUBTS = {
    rf"[€£¥₹₩]|(?<![a-z])(?:{_OTHER_MONEY}(?![a-z])|(?:ca?|au?|hk|nz|nt|r|s)\$)": (
        "is not in US dollars. Convert its price first"
    ),
    r"(?:^|[ ,:=$])-\$?\d": "has a minus sign. Give a price above zero",
    rf"[\dk$] ?(?:-|\bto\b) ?\$\d|\$ ?{_AMOUNT}(?:-| to )\d": "has a range of prices. Give just one",
    r"(?:/|\bper\b|\ba\b) ?(?:m|met(?:re|er)|ft|foot|pair)\b|\btotal\b|\$ ?[\d.,]+k? (?:for|per) (?:\d|two)": (
        "is not for one piece. Give the price of one whole cable, or of one transceiver"
    ),
}


class Quote(NamedTuple):
    medium: str
    up_to_m: float
    usd: float
    gbps: float | None
    words: str


class _UnclearError(Exception):
    """What is wrong with a quote, as the rest of a sentence."""


def read(quotes: Any) -> tuple[Quote, ...]:
    """
    >>> [quote[:3] for quote in read("aoc $1,250; DAC, 2 m, $90, from Acme")]
    [('AOC', inf, 1250.0), ('DAC', 2.0, 90.0)]
    """
    if not isinstance(quotes, str) or len(quotes) > _LONGEST:
        refusal = _checks.refusal("quotes", f'text of up to {_LONGEST:,} characters, such as "AOC, $250"', quotes)
        raise _checks.InputError(str(refusal), plain=f"Your quotes must be text of up to {_LONGEST:,} characters.")
    return _read(quotes)


def best(quotes: Iterable[Quote], medium: str, distance_m: float, link_gbps: float) -> Quote | None:
    """Of the quotes that hold for a link, the one whose length fits most closely, and then the cheapest."""
    fitting = (q for q in quotes if q.medium == medium and q.up_to_m >= distance_m and q.gbps in (None, link_gbps))
    return min(fitting, key=lambda quote: (quote.up_to_m, quote.usd), default=None)


@lru_cache(maxsize=8)
def _read(quotes: str) -> tuple[Quote, ...]:
    lines = re.split(r"[;\uff1b\r\n]", re.sub(_SPACE_IN_A_NUMBER, "", quotes.translate(_INVISIBLE)))
    pieces = (piece.strip(",\uff0c ") for line in lines for piece in _pieces(" ".join(line.split())))
    found = []
    for number, words in enumerate((piece for piece in pieces if re.search(r"\w|\$", piece)), start=1):
        try:
            found.append(_quote(words))
        except _UnclearError as fault:
            advice = f"Quote {number} {fault}. For example: AOC, $250; DAC, 2 m, $90"
            raise _checks.InputError(f"quotes must be prices that can be read. {advice}", plain=advice) from None
    return tuple(found)


def _pieces(line: str) -> Iterator[str]:
    """Where semicolons were left out, a new quote begins with the phrase that names another medium."""
    joints, start = [found.span() for found in re.finditer(_JOINT, line, re.IGNORECASE)], 0
    for (before, after), (until, _) in zip(joints, [*joints, (len(line), 0)][1:], strict=True):
        if _has_medium(line[after:until]) and _has_medium(line[start:before]):
            yield line[start:before]
            start = after
    yield line[start:]


def _plain(words: str) -> str:
    return re.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", words).translate(_PLAIN))


def _has_medium(words: str) -> bool:
    return bool(re.search(_MEDIUM, _plain(words), re.IGNORECASE))


def _quote(words: str) -> Quote:
    if len(words) > _LONGEST_QUOTE:
        raise _UnclearError(f"is longer than {_LONGEST_QUOTE} characters. Shorten its remark")
    if not re.sub(_JOINERS, "", words).isprintable():
        raise _UnclearError("holds a character that cannot be printed. Type it again")
    medium, rest = _take(_MEDIUM, _plain(words), "medium")
    if not medium:
        *others, last = _on_sale.names()
        raise _UnclearError(f"names no medium. Use {', '.join(others)} or {last}")
    if re.search(rf"(?<![\w.,$])[\d.]+(?:-| to ){_LENGTH}", rest, re.IGNORECASE):
        raise _UnclearError("has a range of lengths. Give only the longest")
    length, rest = _take(_LENGTH, rest, "length")
    speed, rest = _take(_SPEED, rest, "speed")
    up_to_m = _quantities.split(length[0])[0] * _METRES[length[1][0]] if length else inf
    gbps = _quantities.split(speed[0])[0] * (1000 if speed[1] == "t" else 1) if speed else None
    if not up_to_m:
        raise _UnclearError("has a length of zero")
    if gbps is not None and gbps not in _on_sale.LINK_RATES:
        raise _UnclearError(f"is for {gbps:g}G, at which no link is sold here")
    return Quote(medium[0].upper(), round(up_to_m, 6), _usd(rest), gbps, words)


def _take(pattern: str, text: str, what: str) -> tuple[tuple[str, ...], str]:
    """The groups of the one thing that matches, if any does, and the text without it."""
    found = {tuple(g.lower() for g in each.groups() if g) for each in re.finditer(pattern, text, re.IGNORECASE)}
    if len(found) > 1:
        raise _UnclearError(f"has more than one {what}. Give just one, and put a semicolon between quotes")
    return next(iter(found), ()), re.sub(pattern, "·", text, flags=re.IGNORECASE)


def _usd(text: str) -> float:
    for pattern, fault in _DOUBTS.items():
        if re.search(pattern, text, re.IGNORECASE):
            raise _UnclearError(fault)
    marked, _ = _take(_PRICE, text, "price")
    # In a row of a spreadsheet, ",10,250" is two numbers.
    bare = None if re.search(r",\d+,\d", text) else re.fullmatch(_BARE_PRICE, text.lower())
    if not (price := marked or (bare and bare.groups())):
        raise _UnclearError("has no clear price. Put $ before the price, and m after a length")
    digits = price[0].replace("'", ",")
    # "DAC 2 100" may begin with a length, and "$250 100 pieces" may end with a count.
    two_numbers = " " in digits and not re.search(rf"\$ ?{re.escape(price[0])}(?! ?\w)", text)
    if two_numbers or not re.fullmatch(_CLEAR_AMOUNT, digits):
        raise _UnclearError(f"has a price, {digits[:20]}, that could be read in two ways. Write it like $1250.50")
    usd = round(_quantities.split(digits.rstrip("k")[:20])[0] * (1000 if digits.endswith("k") else 1), 2)
    if not 0 < usd <= _MOST_USD:
        raise _UnclearError(f"must have a price from one cent to {_MOST_USD:,.0f} dollars")
    return usd
