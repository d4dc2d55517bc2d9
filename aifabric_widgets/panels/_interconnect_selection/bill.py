"""A hall's bill, to the cent, and a rack's cables: as a table, and as files for a spreadsheet."""

import base64
import csv
import html
import io
from collections.abc import Iterable, Sequence

from aifabric_widgets.models.cabling import _on_sale, _quotes
from aifabric_widgets.models.cabling.floor import Line, Plan

_CELL = "padding:0.15em 0.6em;border-bottom:1px solid var(--aif-grid);overflow-wrap:anywhere"
# Two dollar signs would otherwise be typeset as a formula.
_NO_MATH = 'class="tex2jax_ignore mathjax_ignore"'


def as_html(plan: Plan, rack: int, quotes: str) -> str:
    rows = [("Item", "Count", "Each", "Cost", "Watts", "Price from")]
    for line in plan.lines:
        prices = _on_sale.price(line.cost_usd / line.count), _on_sale.price(line.cost_usd)
        rows.append((line.item, f"{line.count:,}", *prices, f"{line.power_w:,.1f}", _source(line)))
    rows.append(("Total", "", "", _on_sale.price(plan.cost_usd), f"{plan.power_w:,.1f}", ""))
    body = "".join(_row(row, "th" if row in (rows[0], rows[-1]) else "td") for row in rows)
    name = plan._hall.name(rack)
    links = (
        _link("Save the bill", "bill.csv", as_csv(plan)),
        _link(f"Save the cables of rack {name}, port by port", f"rack_{name}.csv", cables_as_csv(plan, name)),
    )
    table = f'<table {_NO_MATH} style="width:100%;border-collapse:collapse">{body}</table>'
    return f'<p style="margin:0.4em 0.6em">{" · ".join(links)}</p>{table}{_unused(plan, quotes)}'


def as_csv(plan: Plan) -> bytes:
    rows = (
        (line.item, line.count, line.cost_usd / line.count, line.cost_usd, line.power_w, _source(line))
        for line in plan.lines
    )
    return _csv(("item", "count", "unit_usd", "cost_usd", "power_w", "price_from"), rows)


def cables_as_csv(plan: Plan, rack: str) -> bytes:
    cables = plan.cables(rack)
    return _csv(list(vars(cables[0])), (vars(cable).values() for cable in cables))


def _unused(plan: Plan, quotes: str) -> str:
    used = {quote.words for line in plan.lines for quote in _quotes.read(line.quote)}
    if not (left := [quote.words for quote in _quotes.read(quotes) if quote.words not in used]):
        return ""
    why = "Not used, because another offer won, or because no cable has that length and speed"
    return f'<p {_NO_MATH} style="margin:0.4em 0.6em;overflow-wrap:anywhere">{why}: {html.escape("; ".join(left))}</p>'


def _source(line: Line) -> str:
    """A user's words never open a cell, and hold no semicolon or tab. So no spreadsheet takes them for a formula."""
    if line.quote:
        return f"your quote: {line.quote.replace('; ', ' and ')}"
    return "assumed"


def _csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([header, *(map(_plain, row) for row in rows)])
    # Excel takes a file for UTF-8 only if it has a byte-order mark.
    return text.getvalue().encode("utf-8-sig")


def _plain(value: object) -> object:
    if not isinstance(value, float):
        return value
    return int(rounded) if (rounded := round(value, 2)).is_integer() else rounded


def _row(cells: Sequence[str], tag: str) -> str:
    sides = ("left", *["right;white-space:nowrap"] * (len(cells) - 2), "left")
    shown = (
        f'<{tag} style="{_CELL};text-align:{side}">{html.escape(cell)}</{tag}>'
        for cell, side in zip(cells, sides, strict=True)
    )
    return f"<tr>{''.join(shown)}</tr>"


def _link(words: str, file_name: str, content: bytes) -> str:
    address = f"data:text/csv;base64,{base64.b64encode(content).decode()}"
    look = "color:var(--aif-nvlink);font-weight:650;text-decoration:underline"
    return f'<a download="{file_name}" href="{address}" style="{look}">{words}</a>'
