"""The values in a YAML config, found by key. No tag is acted on."""

from typing import Any

import yaml

from anchorviz.errors import InputError
from anchorviz.trainers.grid.expressions import evaluate

_MOST_ITEMS, _MOST_DEPTH = 64, 2


class YamlValues:
    def __init__(self, text: str) -> None:
        try:
            self._root = yaml.compose(text, yaml.SafeLoader)
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            raise InputError(f"This is not valid YAML{f', at line {mark.line + 1}' if mark else ''}.") from None

    def value(self, path: str) -> Any:
        """What stands under keys joined by dots, or None. A pasted part may lack the outer ones."""
        keys = path.split(".")
        for start in range(len(keys)):
            node = self._root
            for key in keys[start:]:
                entries = node.value if isinstance(node, yaml.MappingNode) else []
                node = next((child for name, child in reversed(entries) if name.value == key), None)
            if node is not None:
                return _value(node, path, 0)
        return None


def _value(node: yaml.Node, path: str, depth: int) -> Any:
    """Detectron2 writes tuples as text, and its RetinaNet sizes as Python under a tag."""
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.value.isidentifier() else evaluate(node.value)
    if not isinstance(node, yaml.SequenceNode) or depth == _MOST_DEPTH or len(node.value) > _MOST_ITEMS:
        raise InputError(f"{path} must be a number or a short list.")
    items = [_value(child, path, depth + 1) for child in node.value]
    return items[0] if items and node.tag.endswith(":eval") else items
