"""An export that is given back brings the setup that its anchors were learned for. They mean nothing without it."""

from collections.abc import Mapping
from typing import Any

from anchorviz.analysis.settings.table import SETTINGS
from anchorviz.trainers.config import ModelConfig

# How the model is trained, unlike the filters and the image size, which belong to the set that was learned from.
_OF_THE_MODEL = ("detector", "input_size", "max_size", "resize", "strides", "tile")


def made_for(config: ModelConfig) -> dict[str, Any]:
    """The settings in its header. A config's own lines outrank those, since a header may have been pasted long ago."""
    return {
        name: SETTINGS[name].kind.parse(f"In the header, {name}", text)
        for name, text in config.stated
        if name in _OF_THE_MODEL and not getattr(config, name, None)
    }


def with_made_for(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, and where they are silent the header's settings, if that is for the detector in use."""
    config = options.get("current")
    if not isinstance(config, ModelConfig) or not (stated := dict(config.stated).get("detector")):
        return dict(options)
    in_use = options.get("detector") or config.detector or stated
    if SETTINGS["detector"].kind.check("detector", in_use) != stated:
        return dict(options)
    # None leaves a setting open, but for the tile it means whole images.
    return made_for(config) | {name: value for name, value in options.items() if value is not None or name == "tile"}
