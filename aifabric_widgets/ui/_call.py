"""A model call kept as data, so that the panel runs exactly what its Code button shows."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

_LINE_LENGTH = 88
_REPEATABLE = re.compile(r"aifabric_widgets\.(models\..+|diagnosis\..+|formats\.nccl_tests\.read)")


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Call:
    """`function(*args, **kwargs)`, to be made later. An argument may itself be a `call`, or a list of them."""
    return Call(function, args, kwargs)


def evaluate(value: Any) -> Any:
    if _is_list_of_calls(value):
        return list(map(evaluate, value))
    if not isinstance(value, Call):
        return value
    return value.function(*map(evaluate, value.args), **{k: evaluate(v) for k, v in value.kwargs.items()})


def is_repeatable(value: Any) -> bool:
    """Whether `evaluate` is sure to give the same again. A user's own function may be random, or read a file."""
    if _is_list_of_calls(value):
        return all(map(is_repeatable, value))
    if not isinstance(value, Call):
        return True
    name = f"{getattr(value.function, '__module__', '')}.{getattr(value.function, '__name__', '')}"
    return bool(_REPEATABLE.fullmatch(name)) and all(map(is_repeatable, [*value.args, *value.kwargs.values()]))


def has_a_name(function: Callable[..., Any]) -> bool:
    """Whether another cell could call it."""
    return getattr(function, "__qualname__", "").isidentifier()


def source(outermost: Call, printer: Call | None = None, shown: Mapping[str, Any] | None = None) -> str:
    """Python that makes the call and leaves its value in `result`. Then `printer` gets that, and what is `shown`.

    >>> from fractions import Fraction
    >>> print(source(call(round, call(Fraction, 7, 2))))
    from fractions import Fraction
    <BLANKLINE>
    fraction = Fraction(7, 2)
    result = round(fraction)
    result
    """
    if not getattr(outermost.function, "__name__", "").isidentifier():
        return "# This panel's model has no name to call it by. Write it with def."
    imports: set[str] = set()
    lines: list[str] = []
    # A variable must not hide a module that a later line needs.
    taken = {"result", *_module_names(outermost), *_module_names(printer)}

    def assign(variable: str, made: Call) -> str:
        function = _name(made.function, imports)
        arguments = [*map(spell, made.args), *(f"{k}={spell(v)}" for k, v in made.kwargs.items())]
        opening = f"{variable} = {function}("
        line = f"{opening}{', '.join(arguments)})"
        lines.append(line if len(line) <= _LINE_LENGTH else _wrapped(opening, arguments))
        return variable

    def spell(value: Any) -> str:
        if is_dataclass(value) and not isinstance(value, Call | type):
            value = _as_call(value)
        if _is_list_of_calls(value):
            return f"[{', '.join(map(spell, value))}]"
        if not isinstance(value, Call):
            return _literal(value)
        own_name = getattr(value.function, "__name__", "value")
        taken.add(own_name)
        variable = re.sub(r"\W", "", own_name.lower())
        while variable in taken:
            variable += "_"
        taken.add(variable)
        return assign(variable, value)

    assign("result", outermost)
    last = "result"
    if printer:
        arguments = [*map(spell, printer.args), "result", *(f"{k}={spell(v)}" for k, v in (shown or {}).items())]
        last = f"print({_name(printer.function, imports)}({', '.join(arguments)}))"
    return "\n".join([*_import_lines(imports), "", *lines, last]).lstrip()


def _as_call(record: Any) -> Call:
    given = {each.name: getattr(record, each.name) for each in fields(record) if each.init}
    defaults = {each.name: each.default for each in fields(record)}
    return call(type(record), **{name: value for name, value in given.items() if value is not defaults[name]})


def _module_names(value: Any) -> Iterator[str]:
    if isinstance(value, Call):
        yield _name(value.function, set()).partition(".")[0]
        value = [*value.args, *value.kwargs.values()]
    for each in value if isinstance(value, list) else ():
        yield from _module_names(each)


def _is_list_of_calls(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(each, Call) for each in value)


def _name(function: Callable[..., Any], imports: set[str]) -> str:
    """By its shortest path: a package may offer a class, or a module, that lies further down."""
    path, name = getattr(function, "__module__", None), getattr(function, "__name__", "model")
    if path in (None, "__main__", "builtins"):
        return name
    *packages, leaf = str(path).split(".")
    for depth in range(1, len(packages) + 1):
        package = ".".join(packages[:depth])
        offered = getattr(sys.modules.get(package), "__all__", ())
        if isinstance(function, type) and name in offered and getattr(sys.modules[package], name) is function:
            imports.add(f"from {package} import {name}")
            return name
        if leaf in offered and getattr(sys.modules[package], leaf) is sys.modules.get(str(path)):
            imports.add(f"from {package} import {leaf}")
            return f"{leaf}.{name}"
    if isinstance(function, type) or not packages:
        imports.add(f"from {path} import {name}")
        return name
    imports.add(f"from {'.'.join(packages)} import {leaf}")
    return f"{leaf}.{name}"


def _import_lines(imports: set[str]) -> list[str]:
    by_module: dict[str, list[str]] = {}
    for line in sorted(imports):
        opening, _, name = line.rpartition(" ")
        by_module.setdefault(opening, []).append(name)
    return [f"{opening} {', '.join(names)}" for opening, names in by_module.items()]


def _literal(value: Any) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and value >= 2**16 and value.bit_count() == 1:
        return f"2**{value.bit_length() - 1}"
    if isinstance(value, float) and 1e9 <= value < 1e15 and float(short := f"{value / 1e9:g}e9") == value:
        return short
    return repr(value)


def _wrapped(opening: str, arguments: list[str]) -> str:
    rows = ["   "]
    for argument in arguments:
        if len(rows[-1]) + len(argument) + 2 > _LINE_LENGTH:
            rows.append("   ")
        rows[-1] += f" {argument},"
    return "\n".join([opening, *rows, ")"])
