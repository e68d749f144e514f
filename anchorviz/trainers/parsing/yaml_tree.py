"""A YAML config as plain values. No tag is acted on."""

import re
from typing import Any

import yaml

from anchorviz.errors import InputError

_MAX_KEYS = 10_000
_MAX_CHARACTERS = 100_000  # PyYAML is slow, and real configs have under a third of this


class _Loader(yaml.SafeLoader):
    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Merge keys can multiply a small file into billions of keys."""
        super().flatten_mapping(node)
        if len(node.value) > _MAX_KEYS:
            raise yaml.YAMLError


def _without_tag(loader: yaml.SafeLoader, tag: str, node: yaml.Node) -> Any:
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node)
    if isinstance(node, yaml.SequenceNode):
        items = loader.construct_sequence(node)
        return items[0] if items and tag.endswith(":eval") else items  # Detectron2 gives Python under this tag
    return node.value


_Loader.add_multi_constructor("", _without_tag)


def load(text: str) -> dict[Any, Any]:
    """Of two keys with one name the last counts, as in the trainers."""
    if len(re.sub("#.*", "", text)) > _MAX_CHARACTERS:
        raise InputError(f"This YAML has more than {_MAX_CHARACTERS:,} characters, so it is not a model config.")
    try:
        content = yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError, ValueError, LookupError, AttributeError) as error:
        raise invalid_yaml(error) from None
    return content if isinstance(content, dict) else {}


def invalid_yaml(error: Exception) -> InputError:
    mark = getattr(error, "problem_mark", None)
    return InputError(f"This is not valid YAML{f' at line {mark.line + 1}' if mark else ''}.")
