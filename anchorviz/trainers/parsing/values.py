"""The values of a parsed config, Python or YAML: dicts, lists, numbers, text, and what could not be worked out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from anchorviz.errors import InputError

ANY_KEY = "**"
"""A dict has an `Unknown` under this key if it may have more keys than those that are known."""
_MAX_ITEMS = 1000


@dataclass(frozen=True, eq=False)
class Unknown:
    """A value that only running the code would give. It is an error only if we need it."""

    line: int
    code: str
    may_be: Sequence[Any] = ()
    """The known values that it may be, or be a part of. A change to it may change them."""

    @property
    def is_inherited(self) -> bool:
        return "_base_" in self.code

    def error(self) -> InputError:
        if self.is_inherited:
            return base_error(f"Line {self.line} takes a value from")
        return InputError(
            f"Line {self.line} sets or changes a value that is needed here, and only running the code would tell the "
            f"result: {self.code}. Write the numbers out, or paste only the anchors."
        )


class Object(dict[Any, Any]):
    """What a call returns, or an object from another file. Its items are keyword arguments and attributes set later."""

    def __init__(self, source: Unknown, name: str = "", args: Sequence[Any] = (), owner: Any = None) -> None:
        super().__init__()
        self.source = source
        self.name, self.args, self.owner = name, args, owner
        """Of a call: the function's name, its positional arguments, and the object whose method it is."""
        self.parts: dict[str | int, Object] = {}
        """Attributes that the text mentions but does not set, such as cfg.MODEL in `cfg.MODEL.X = 1`."""
        self.changed_by: Unknown | None = None

    def part(self, key: str | int, source: Unknown) -> Any:
        if key in self or ANY_KEY in self:
            return self.get(key, self.get(ANY_KEY))
        return self.parts.setdefault(key, Object(source))

    def argument(self, position: int, name: str) -> Any:
        if name not in self and position < len(self.args):
            return known(self.args[position])
        return get_known(self, name)


def base_error(start: str = "The anchors are in") -> InputError:
    return InputError(
        f"{start} this config's base file (_base_), which is not read. Give the full config that the trainer dumps "
        "into its output folder, or the base file that holds the anchors."
    )


def get(tree: Any, path: str) -> Any:
    """The value under keys that are joined by dots, or None."""
    for key in path.split("."):
        if not isinstance(tree, dict):
            return None
        if isinstance(tree, Object) and key in tree.parts and not {key, ANY_KEY} & tree.keys():
            tree = tree.parts[key] if any(dicts_in(tree.parts[key])) else None
        else:
            tree = tree.get(key, tree.get(ANY_KEY))
        if isinstance(tree, Unknown):
            raise tree.error()
    return tree


def get_known(tree: Any, path: str) -> Any:
    return known(get(tree, path))


def known(value: Any) -> Any:
    """The value, if it is a number, text, or a short list of them that is known in full."""
    waiting = [value]
    for item in waiting:
        if isinstance(item, Unknown):
            raise item.error()
        if isinstance(item, Object):
            raise item.source.error()
        if isinstance(item, list):
            waiting += item
        if len(waiting) > _MAX_ITEMS:
            raise InputError(f"A list in this config has more than {_MAX_ITEMS} items, too many for anchors or sizes.")
    return value


def get_text(tree: Any, path: str) -> str:
    value = get(tree, path)
    return value if isinstance(value, str) else ""


def walk(tree: Any, keys: Collection[str] | None = None) -> Iterator[Any]:
    """Every dict, list and `Unknown` in the tree, once each and in order. `keys` limits it to what is under those."""
    waiting, seen = [tree], set()
    while waiting:
        item = waiting.pop()
        if id(item) in seen or not isinstance(item, dict | list | Unknown):
            continue
        seen.add(id(item))
        yield item
        if isinstance(item, list):
            waiting += reversed(item)
        elif isinstance(item, dict):
            waiting += [value for key, value in reversed(item.items()) if keys is None or key in keys]
        if keys is None and isinstance(item, Unknown):
            waiting += item.may_be
        elif keys is None and isinstance(item, Object):
            waiting += [*item.args, item.owner, *item.parts.values()]


def dicts_in(tree: Any) -> list[dict[Any, Any]]:
    return [item for item in walk(tree) if isinstance(item, dict)]
