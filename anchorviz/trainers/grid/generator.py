"""The anchors of a RetinaNet or Faster R-CNN config: an anchor generator."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from anchorviz.core.grid.layout import GridLayout, Rows
from anchorviz.core.layout import Layout
from anchorviz.errors import InputError
from anchorviz.text import count_text
from anchorviz.trainers.anchor_list import unit_error
from anchorviz.trainers.config import ModelConfig, positive_numbers, whole_strides
from anchorviz.trainers.detector import Detector
from anchorviz.trainers.grid.presets import BASE_SIZES, RATIOS

_MAX_ROW = 12


@dataclass(frozen=True, kw_only=True)
class AnchorGenerator(ModelConfig):
    """A single row serves every feature map. What the text leaves out is the preset's."""

    has_anchors = True

    sizes: Rows = ()
    scales: tuple[float, ...] = ()
    """In place of `sizes`: multiples of each map's stride."""
    ratios: Rows = ()
    offset: float = 0

    @property
    def _contents(self) -> str:
        return "an anchor generator"

    def check_suits(self, preset: Detector) -> None:
        super().check_suits(preset)
        if preset.layout.made_of != GridLayout.made_of:
            raise InputError(
                f"The current anchors are sizes and aspect ratios, which {preset.title} does not take. "
                "Choose a RetinaNet or a Faster R-CNN as the detector."
            )

    def check_unit(self) -> None:
        if self.sizes and max(map(max, self.sizes)) <= 1:
            raise unit_error("These sizes are all 1 or less, so they look normalised. Multiply by the input size.")

    def for_model(self, model: Detector | None, **thresholds: Any) -> Self:
        """The thresholds are fields of the model's rule. None leaves one as it is."""
        stated = {name: value for name, value in thresholds.items() if value is not None}
        if model is None:
            if stated:
                raise InputError("This sets IoU thresholds but does not name its model. Give the whole config.")
            return self
        if not all(isinstance(value, int | float) and 0 <= value < 1 for value in stated.values()):
            raise InputError("An IoU threshold in this config is not a number from 0 to 1.")
        rule = replace(model.rule, **stated)  # type: ignore[type-var]
        return replace(self, model=model, rule=None if rule == model.rule else rule)

    def with_short_sides(self, short_sides: Any, max_size: Any) -> Self:
        """Training draws one of the short sides. The last is the input size, and the others are augmentation."""
        config = self
        if max_size is not None:
            config = config.with_settings(max_size=round(positive_numbers([max_size], "The image sizes")[0]))
        if short_sides is None:
            return config
        sides = positive_numbers(short_sides if isinstance(short_sides, list) else [short_sides], "The image sizes")
        scale_range = (min(sides) / sides[-1], max(sides) / sides[-1])
        return config.with_settings(input_size=(round(sides[-1]),) * 2, scale_range=scale_range)

    def _layout(self, preset: Detector, strides: tuple[int, ...]) -> Layout:
        return self._generate(super()._layout(preset, strides))

    def _generate(self, default: Any) -> GridLayout:
        """`check_suits` has made sure that the default layout is a generator's too."""
        strides = default.strides
        scaled = tuple(tuple(round(scale * stride, 6) for scale in self.scales) for stride in strides)
        sizes = _on_maps(self.sizes or (scaled if self.scales else default.sizes), strides, "sizes")
        ratios = _on_maps(self.ratios or default.ratios, strides, "aspect ratios")
        if len({(len(each), len(other)) for each, other in zip(sizes, ratios, strict=True)}) > 1:
            raise InputError("One head serves all feature maps, so each needs as many sizes and ratios as the others.")
        layout = GridLayout.generate(sizes, ratios, strides, replace(default.placement, offset=self.offset))
        if layout.anchors.min() <= 0:
            raise InputError("One of the current anchors is so small or thin that a side of it rounds to zero.")
        return layout

    def _is_shipped(self, layout: Layout) -> bool:
        """Faster R-CNN without FPN has all five sizes on its one feature map."""
        return layout.parameters == {"sizes": (BASE_SIZES,), "aspect_ratios": RATIOS, "offset": 0}


def from_generator(
    *, sizes: Any, ratios: Any, scales: Any = None, offset: Any = None, strides: Any = None
) -> AnchorGenerator:
    """From values as they were read. None is a value that is not stated, and a flat list is a single row."""
    if offset is not None and not (isinstance(offset, int | float) and 0 <= offset < 1):
        raise InputError("The anchors' offset must be a number from 0 to below 1.")
    config = AnchorGenerator(
        sizes=_rows(sizes, "The sizes"),
        scales=() if scales is None else _rows([scales], "The scales")[0],
        ratios=_rows(ratios, "The aspect ratios"),
        offset=offset or 0,
    )
    if strides is not None:
        return replace(config, maps=len(whole_strides(strides))).with_settings(strides=whole_strides(strides))
    rows = max(len(config.sizes), len(config.ratios))
    return replace(config, maps=rows if rows > 1 else 0)


def model_named_in(names: Iterable[str], presets: Sequence[Detector]) -> Detector | None:
    """A trainer's RetinaNet or Faster R-CNN, if these names of classes or files mention only one of the two."""
    text, words = " ".join(names).lower(), ("retina", r"rpn|r[-_]?cnn")
    named = [preset for preset, word in zip(presets, words, strict=True) if re.search(word, text)]
    return named[0] if len(named) == 1 else None


def has_no_fpn(file_name: str) -> bool:
    """Whether a config's name says that it is a C4 or DC5 model. Those have one feature map, of stride 16."""
    return bool(re.search(r"[-_](c4|dc5|dilatedc5)[-_.]", file_name.lower())) and "fpn" not in file_name.lower()


def resize_error(what: str) -> InputError:
    return InputError(
        f"This config {what}. For RetinaNet and Faster R-CNN, only scaling the short side is supported. To judge the "
        "anchors anyway, paste only the anchor generator and set the input size yourself."
    )


def _rows(values: Any, what: str) -> Rows:
    if values is None:
        return ()
    is_nested = isinstance(values, list) and values and isinstance(values[0], list)
    rows = tuple(positive_numbers(row, what) for row in (values if is_nested else [values]))
    if max(map(len, rows)) > _MAX_ROW:
        raise InputError(f"{what} are limited to {_MAX_ROW} on each feature map.")
    return rows


def _on_maps(rows: Rows, strides: tuple[int, ...], what: str) -> Rows:
    if len(rows) not in (1, len(strides)):
        raise InputError(f"There are {len(rows)} rows of {what} for {count_text(len(strides), 'feature map')}.")
    return rows * len(strides) if len(rows) == 1 else rows
