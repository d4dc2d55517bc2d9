"""What the flow solver is given, checked and turned into flat arrays."""

import itertools
import reprlib
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets._checks import InputError
from aifabric_widgets.models import _limits
from aifabric_widgets.models._arrays import Floats, Indices
from aifabric_widgets.models.fair_share._flow_network import Network, build

_MAX_LINKS = 5_000_000
_MAX_CROSSINGS = 40_000_000

# Within these, no quotient of a size and a rate can overflow or vanish.
_LEAST, _MOST = 1e-24, 1e24


def network(link_gbps: Any, routes: Any) -> Network:
    speeds = _amounts("link_gbps", link_gbps)
    if speeds.ndim != 1:
        raise InputError(f"link_gbps must be a list with one speed for each link, not {_shown(link_gbps)}.")
    _at_most("link_gbps", len(speeds), _MAX_LINKS, "links")
    hops, link = _flatten(routes)
    if len(link) and (link.min() < -1 or link.max() >= len(speeds)):
        stray = np.argmax((link < -1) | (link >= len(speeds)))
        flow = np.searchsorted(np.cumsum(hops), stray, side="right")
        known = f"links 0 to {len(speeds) - 1:,}" if len(speeds) else "no links"
        raise InputError(
            f"routes must be through links that exist: flow {flow:,} crosses link {link[stray]:,}, "
            f"but link_gbps has {known}."
        )
    return build(speeds, hops, link.astype(np.intp, copy=False))


def sizes(size_bytes: Any, flows: int) -> Floats:
    given = _amounts("size_bytes", size_bytes)
    if given.shape not in ((), (flows,)):
        found = f"a list of {len(given):,}" if given.ndim == 1 else f"an array of shape {given.shape}"
        raise InputError(f"size_bytes must be one number, or one for each of the {flows:,} flows, not {found}.")
    return np.broadcast_to(given, flows)


def _amounts(name: str, given: Any) -> Floats:
    allowed = f"{name} must be made of numbers that are 0, or from {_LEAST:g} to {_MOST:g}"
    try:
        numeric = isinstance(given, np.ndarray) and given.dtype.kind in "iuf"
        if not numeric and (strays := _strays(np.asarray(given, dtype=object).ravel(), Real)):
            raise InputError(f"{allowed}, not {_shown(strays[0])}.")
        amounts = np.asarray(given, dtype=np.float64)
    except OverflowError:
        raise InputError(f"{allowed}, not a number that large.") from None
    if amounts.size and not (amounts.min() >= _LEAST and amounts.max() <= _MOST):
        wrong = np.flatnonzero(~((amounts == 0) | ((amounts >= _LEAST) & (amounts <= _MOST))))
        if len(wrong):
            where = f" at index {wrong[0]:,}" if amounts.ndim == 1 else ""
            raise InputError(f"{allowed}, not {amounts.flat[wrong[0]]:g}{where}.")
        # Dividing by -0.0 would give a time of minus infinity.
        return np.abs(amounts)
    return amounts


def _flatten(routes: Any) -> tuple[Indices, NDArray[np.integer[Any]]]:
    """The length of each route, and all their links in a row, padding included."""
    shape = "routes must be a list of links for each flow, or a (flows, hops) array"
    if not _is_list(routes):
        raise InputError(f"{shape}, not {_shown(routes)}.")
    _at_most("routes", len(routes), _limits.FLOWS, "flows")
    if isinstance(routes, np.ndarray) and routes.ndim == 2:
        _at_most("routes", routes.size, _MAX_CROSSINGS, "hops in all")
        return np.full(len(routes), routes.shape[1], dtype=np.intp), _link_numbers(np.ravel(routes))
    if not set(map(type, routes)) <= {list, tuple}:
        for flow, route in enumerate(routes):
            if not _is_list(route):
                raise InputError(f"{shape}, but flow {flow:,} has {_shown(route)}.")
    hops = list(map(len, routes))
    _at_most("routes", sum(hops), _MAX_CROSSINGS, "hops in all")
    return np.array(hops, dtype=np.intp), _link_numbers(list(itertools.chain.from_iterable(routes)))


def _link_numbers(links: list[Any] | NDArray[Any]) -> NDArray[np.integer[Any]]:
    if isinstance(links, np.ndarray) and links.dtype.kind in "iu":
        return np.asarray(links)
    if strays := _strays(links, Integral):
        raise InputError(f"routes must be made of link numbers that are integers, not {_shown(strays[0])}.")
    try:
        return np.array(links, dtype=np.int64)
    except OverflowError:
        raise InputError("routes must be through links that exist, and no link has a number that large.") from None


def _strays(values: list[Any] | NDArray[Any], kind: type) -> list[Any]:
    """The first of `values` that is not of this kind of number, if there is one. numpy would convert it silently."""
    wrong = {each for each in set(map(type, values)) if each is bool or not issubclass(each, kind)}
    return [next(value for value in values if type(value) in wrong)] if wrong else []


def _is_list(given: Any) -> bool:
    if isinstance(given, np.ndarray):
        return given.ndim > 0
    return isinstance(given, Sequence) and not isinstance(given, str | bytes)


def _shown(given: Any) -> str:
    try:
        return reprlib.repr(given)
    except ValueError:
        return "a number that large"


def _at_most(name: str, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"{name} must be at most {limit:,} {things}, not {count:,}.")
