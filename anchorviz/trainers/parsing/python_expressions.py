"""The value of a Python expression, without running it. Only what real configs need is worked out."""

import ast
import math
import operator
from collections import ChainMap
from collections.abc import Callable
from typing import Any

from anchorviz.errors import InputError
from anchorviz.trainers.parsing.values import ANY_KEY, Object, Unknown

Scope = ChainMap[str, Any]

_MAX_STEPS = 300_000
_MAX_LIST = 1000
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: math.pow,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "len": lambda items: len(_list(items)),
    "int": int,
    "float": float,
    "round": lambda value, *digits: round(float(value), *map(int, digits)),
    "sqrt": math.sqrt,
    "tuple": lambda items: _list(items)[:],
    "list": lambda items: _list(items)[:],
    "range": lambda *ends: _list(list(range(*map(int, ends))[: _MAX_LIST + 1])),
}


class Evaluator:
    """Tuples come out as lists. Whatever cannot be worked out comes out as an `Unknown`."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._steps = 0

    def evaluate(self, node: ast.expr, scope: Scope) -> Any:
        self.count_steps(1)
        try:
            value = self._value(node, scope)
        except InputError:
            raise
        except (ArithmeticError, LookupError, TypeError, ValueError):
            return self.unknown_from(node, scope)
        if isinstance(value, list) and not isinstance(node, ast.Name):
            self.count_steps(len(value))
        return value

    def count_steps(self, count: int) -> None:
        self._steps += count
        if self._steps > _MAX_STEPS:
            raise InputError("This code is too long or computes too much for a config. Paste only the anchors.")

    def unknown(self, node: ast.expr | ast.stmt, *may_be: Any) -> Unknown:
        line = self._lines[node.lineno - 1] if node.lineno <= len(self._lines) else ""
        return Unknown(node.lineno, line[:200].strip()[:100], may_be)

    def unknown_from(self, node: ast.expr, scope: Scope) -> Unknown:
        """A value that may come from any variable in the expression."""
        parts = list(ast.walk(node))
        self.count_steps(len(parts))
        return self.unknown(node, *(scope.get(part.id) for part in parts if isinstance(part, ast.Name)))

    def call(self, node: ast.Call, args: list[Any], keywords: dict[str, Any], scope: Scope) -> Any:
        name = _name_of(node.func)
        if name in ("dict", "ConfigDict"):
            return self._merged([*args, keywords], node)
        if name in _FUNCTIONS and not keywords:
            return _FUNCTIONS[name](*args)
        owner = self.evaluate(node.func.value, scope) if isinstance(node.func, ast.Attribute) else None
        result = Object(self.unknown(node), name, args, owner)
        result.update(keywords)
        return result

    def _value(self, node: ast.expr, scope: Scope) -> Any:
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name):
                return scope.setdefault(name, Object(self.unknown(node)))
            case ast.Tuple(elts=items) | ast.List(elts=items):
                return self._items(items, scope)
            case ast.Dict(keys=keys, values=values):
                names = [key and self.evaluate(key, scope) for key in keys]
                return self._entries(list(zip(names, values, strict=True)), node, scope)
            case ast.Call(args=args, keywords=keywords):
                entries = self._entries([(each.arg, each.value) for each in keywords], node, scope)
                return self.call(node, self._items(args, scope), entries, scope)
            case ast.Subscript(value=owner, slice=ast.Slice(lower=lower, upper=upper, step=step)):
                ends = [int(self.evaluate(end, scope)) if end else None for end in (lower, upper, step)]
                return _list(self.evaluate(owner, scope))[slice(*ends)]
            case ast.Attribute(value=owner) | ast.Subscript(value=owner):
                whole, key = self.evaluate(owner, scope), self.key(node, scope)
                return whole.part(key, self.unknown(node)) if isinstance(whole, Object) else whole[key]
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self.evaluate(operand, scope)
            case ast.BinOp(left=left, op=op, right=right):
                return arithmetic(op, self.evaluate(left, scope), self.evaluate(right, scope))
            case ast.ListComp(elt=item, generators=[loop]) | ast.GeneratorExp(elt=item, generators=[loop]):
                if isinstance(loop.target, ast.Name) and not loop.ifs:
                    values = _list(self.evaluate(loop.iter, scope))
                    return [self.evaluate(item, scope.new_child({loop.target.id: each})) for each in values]
        raise TypeError

    def key(self, node: ast.Attribute | ast.Subscript, scope: Scope) -> str | int:
        key = node.attr if isinstance(node, ast.Attribute) else self.evaluate(node.slice, scope)
        return key if isinstance(key, str) else int(key)

    def _items(self, nodes: list[ast.expr], scope: Scope) -> list[Any]:
        items = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                items.append(self.evaluate(node, scope))
            elif isinstance(more := self.evaluate(node.value, scope), list):
                self.count_steps(len(more))
                items += more
            else:
                items.append(more if isinstance(more, Unknown | Object) else self.unknown(node))
        return items

    def _entries(self, entries: list[tuple[Any, ast.expr]], node: ast.expr, scope: Scope) -> dict[str, Any]:
        """A key of None stands for `**value`."""
        values = [(key, self.evaluate(value, scope)) for key, value in entries]
        return self._merged([value if key is None else {key: value} for key, value in values], node)

    def _merged(self, parts: list[Any], node: ast.expr) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for part in parts:
            if type(part) is dict:
                self.count_steps(len(part))
                merged |= part
            else:
                merged[ANY_KEY] = part if isinstance(part, Unknown) else self.unknown(node, part)
        return merged


def arithmetic(op: ast.operator, left: Any, right: Any) -> Any:
    """In floats, so that no number can grow without limit."""
    if isinstance(op, ast.Mult) and isinstance(right, list):
        left, right = right, left
    if isinstance(left, int | float) and isinstance(right, int | float):
        return _OPERATORS[type(op)](float(left), float(right))
    if isinstance(op, ast.Mult) and len(_list(left)) * float(right) <= _MAX_LIST:
        return left * int(right)
    if isinstance(op, ast.Add):
        return _list(_list(left) + _list(right))
    raise TypeError


def _list(value: Any) -> list[Any]:
    if not isinstance(value, list) or len(value) > _MAX_LIST:
        raise TypeError
    return value


def _name_of(function: ast.expr) -> str:
    """The last part of a dotted name. Detectron2's L(Class)(...) counts as a call of the class."""
    match function:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(args=[inner]):
            return _name_of(inner)
    return ""
