"""The values in a pasted piece of Python. Nothing is run: only numbers, lists and their arithmetic are worked out."""

import ast
import operator
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from anchorviz.errors import InputError

_LONGEST_EXPRESSION, _MOST_STEPS, _MOST_ITEMS = 20_000, 5000, 64
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "len": len,
    "int": int,
    "float": float,
    "round": lambda value, digits=0: round(float(value), int(digits)),
    "tuple": list,
    "list": list,
    "range": lambda *ends: list(range(*map(int, ends))[: _MOST_ITEMS + 1]),
}
_FAILURES = (ArithmeticError, LookupError, RecursionError, SyntaxError, TypeError, ValueError)


class Source:
    """Python without comments, which may be a fragment. Tuples come out as lists."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._steps = 0

    def value(self, key: str, within: slice = slice(None)) -> Any:
        """What the last `key =` gives, as a statement or a keyword argument, or None. The key is a pattern."""
        start, stop, _ = within.indices(len(self.text))
        found = list(re.compile(rf"\b(?:{key})\s*=(?!=)\s*").finditer(self.text, start, stop))
        return self.value_at(found[-1].end()) if found else None

    def value_at(self, start: int) -> Any:
        expression = self.text[start : self.end_of(start)]
        try:
            return self._evaluate(ast.parse(f"({expression})", mode="eval").body, start, {})
        except _FAILURES:
            raise _unreadable(expression) from None

    def argument(self, call: int, position: int, name: str) -> Any:
        """An argument of the call whose name starts at `call`, or None."""
        expression = self.text[call : self.end_of(call)]
        try:
            node = ast.parse(expression, mode="eval").body
            if not isinstance(node, ast.Call) or any(keyword.arg is None for keyword in node.keywords):
                raise TypeError
            given = [*node.args[position : position + 1], *(each.value for each in node.keywords if each.arg == name)]
            return self._evaluate(given[0], call, {}) if given else None
        except _FAILURES:
            raise _unreadable(expression) from None

    def end_of(self, start: int) -> int:
        """Where the expression that starts here ends."""
        depth, limit = 0, min(start + _LONGEST_EXPRESSION, len(self.text))
        for mark in re.compile(r"[\[\](){},;\n]").finditer(self.text, start, limit):
            if mark[0] in "[({":
                depth += 1
            elif depth == 0:
                return mark.start()
            elif mark[0] in "])}":
                depth -= 1
                if depth == 0 and re.match(r"[ \t]*[\])}]", self.text[mark.end() : limit]):
                    return mark.end()
        return limit

    def _evaluate(self, node: ast.expr, place: int, local: Mapping[str, Any]) -> Any:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise ValueError

        def inner(child: ast.expr, **more: Any) -> Any:
            return self._evaluate(child, place, {**local, **more})

        match node:
            case ast.Constant(value=value):
                return value
            case ast.Tuple(elts=items) | ast.List(elts=items):
                return [inner(item) for item in items]
            case ast.Name(id=name):
                return local[name] if name in local else self._variable(name, place)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -inner(operand)
            case ast.BinOp(left=left, op=op, right=right):
                return _arithmetic(op, inner(left), inner(right))
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
                return _FUNCTIONS[name](*map(inner, args))
            case ast.ListComp(elt=item, generators=[loop]) | ast.GeneratorExp(elt=item, generators=[loop]):
                if isinstance(loop.target, ast.Name) and not loop.ifs:
                    return [inner(item, **{loop.target.id: each}) for each in inner(loop.iter)]
        raise TypeError

    @cached_property
    def _assignments(self) -> dict[str, list[int]]:
        """For each name, where the values that it is given start."""
        starts: dict[str, list[int]] = {}
        for found in re.finditer(r"^[ \t]*+(\w++)[ \t]*+=(?!=)[ \t]*+", self.text, re.MULTILINE):
            starts.setdefault(found[1], []).append(found.end())
        return starts

    def _variable(self, name: str, before: int) -> Any:
        """From its last assignment that ends before this place, since `sizes=sizes` is no assignment to it."""
        starts = self._assignments[name]
        earlier = bisect_right(starts, before)
        start = [start for start in starts[max(earlier - 2, 0) : earlier] if self.end_of(start) <= before][-1]
        return self._evaluate(ast.parse(self.text[start : self.end_of(start)], mode="eval").body, start, {})


def evaluate(expression: str) -> Any:
    return Source(f"({expression})").value_at(0)


def _arithmetic(op: ast.operator, left: Any, right: Any) -> Any:
    if isinstance(op, ast.Mult) and isinstance(right, list):
        left, right = right, left
    if not isinstance(left, list):
        return _OPERATORS[type(op)](float(left), float(right))
    if isinstance(op, ast.Mult) and len(left) * float(right) <= _MOST_ITEMS:
        return left * int(right)
    if isinstance(op, ast.Add) and len(left) + len(right) <= _MOST_ITEMS:
        return left + right
    raise TypeError


def _unreadable(expression: str) -> InputError:
    shown = " ".join(expression.split())[:80]
    return InputError(f"The numbers in {shown} cannot be worked out from this text. Write them out in full.")
