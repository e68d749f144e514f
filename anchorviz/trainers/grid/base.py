"""What the trainers of RetinaNet and Faster R-CNN share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from anchorviz.core.augmentation import Augmentation
from anchorviz.core.grid.layout import GridLayout, Rows
from anchorviz.core.grid.placement import AnchorPlacement
from anchorviz.core.grid.search import GridSearch
from anchorviz.core.layout import Layout
from anchorviz.core.resize import ShortSide
from anchorviz.core.rules.grid_iou import GridIouRule
from anchorviz.errors import InputError
from anchorviz.trainers.config import Generator, ModelConfig
from anchorviz.trainers.detector import Detector, Trainer
from anchorviz.trainers.syntax import plain

RETINANET, FASTER_RCNN = "RetinaNet", "Faster R-CNN"
SHORT_SIDE, MAX_SIZE = 800, 1333
OCTAVE = (1, 2 ** (1 / 3), 2 ** (2 / 3))
BASE_SIZES = (32, 64, 128, 256, 512)
NO_RESCALING = (1.0, 1.0)
_RATIOS = (0.5, 1.0, 2.0)
_SHORT_SIDES = 6  # as many as Detectron2 has by default


class GridTrainer(Trainer):
    layout_type = GridLayout
    other_exports = ("yaml",)
    resizes = ("short-side",)
    one_input_side = True

    def check_model(self, model: Detector) -> None:
        width, height = model.input_size
        if width != height:
            raise InputError(
                f"For {model.title} the input size is one number, the short side; got {width}x{height}.",
                hint=f"Give input_size={min(width, height)} and max_size={max(width, height)}.",
            )
        if model.resize.max_size and model.resize.max_size < width:
            raise InputError(
                f"A short side of {width} is never reached while the long side is capped at {model.resize.max_size}.",
                hint="Raise the longest side (max_size).",
            )

    def check_k(self, model: Detector, k: int) -> None:
        """K follows from the sizes and ratios."""

    def check_config(self, config: ModelConfig, preset: Detector) -> None:
        if config.anchors or config.per_map:
            raise InputError(
                f"{preset.title} takes sizes and aspect ratios, but the current anchors are widths and heights, as "
                "YOLO has. Paste your anchor generator, or choose a YOLO detector."
            )

    def current_layout(self, config: ModelConfig, preset: Detector, strides: tuple[int, ...]) -> Layout:
        """What a generator leaves out is the COCO default, as it is in a config that inherits from the model's."""
        stock, given = as_grid(preset.layout), config.generator or Generator()
        if given.sizes:
            sizes = _on_maps(given.sizes, strides, "sizes")
        elif given.scales or strides != stock.strides:
            scales = given.scales or [size / stock.strides[0] for size in stock.sizes[0]]
            sizes = tuple(tuple(round(scale * stride, 6) for scale in scales) for stride in strides)
        else:
            sizes = stock.sizes
        ratios = _on_maps(given.ratios or stock.ratios[:1], strides, "aspect ratios")
        layout = GridLayout.generate(sizes, ratios, strides, replace(stock.placement, offset=given.offset))
        if len({(len(each), len(other)) for each, other in zip(sizes, ratios, strict=True)}) > 1:
            raise InputError("One head serves all feature maps, so each needs as many sizes and ratios as the others.")
        if layout.anchors.min() <= 0:
            raise InputError("One of the current anchors is so small or thin that a side of it rounds to zero.")
        return layout


def _on_maps(rows: Rows, strides: tuple[int, ...], what: str) -> Rows:
    if len(rows) not in (1, len(strides)):
        raise InputError(f"There are {len(rows)} rows of {what} for {len(strides)} feature maps.")
    return rows * len(strides) if len(rows) == 1 else rows


def presets(
    trainer: Trainer,
    placement: AnchorPlacement,
    retinanet_sizes: Iterable[Iterable[float]],
    scale_range: tuple[float, float] = NO_RESCALING,
    rpn_min_fallback: float = 0,
) -> tuple[Detector, Detector]:
    """A trainer's RetinaNet and its Faster R-CNN with FPN. A search may go up to twice a map's base size."""
    retinanet = Detector(
        name=f"{trainer.name}-retinanet",
        title=f"{RETINANET} ({trainer.title})",
        architecture=RETINANET,
        trainer=trainer,
        rule=GridIouRule(foreground=0.5, background=0.4),
        layout=GridLayout.generate(retinanet_sizes, [_RATIOS] * 5, (8, 16, 32, 64, 128), placement),
        resize=ShortSide((SHORT_SIDE, SHORT_SIDE), MAX_SIZE),
        augmentation=Augmentation(scale_range, crops=False),
        search=GridSearch(largest_scale=8),
    )
    faster_rcnn = replace(
        retinanet,
        name=f"{trainer.name}-faster-rcnn",
        title=f"{FASTER_RCNN} ({trainer.title})",
        architecture=FASTER_RCNN,
        rule=GridIouRule(foreground=0.7, background=0.3, min_fallback=rpn_min_fallback),
        layout=GridLayout.pyramid(BASE_SIZES[:1], _RATIOS, (4, 8, 16, 32, 64), placement),
        search=GridSearch(largest_scale=16),
    )
    return retinanet, faster_rcnn


def named_in(text: str, among: Sequence[Detector]) -> Detector | None:
    """Of a trainer's two presets, the one that the text speaks of, if it speaks of only one."""
    words = ("retina", "rpn|r-?cnn")
    named = [preset for preset, word in zip(among, words, strict=True) if re.search(word, text, re.IGNORECASE)]
    return named[0] if len(named) == 1 else None


def for_preset(config: ModelConfig, preset: Detector | None, **thresholds: Any) -> ModelConfig:
    """The config, as one for this detector. The thresholds are fields of its rule, and None leaves one as it is."""
    stated = {name: value for name, value in thresholds.items() if value is not None}
    if preset is None:
        if stated:
            raise InputError("This sets IoU thresholds but does not name its model. Paste the whole config.")
        return config
    if not all(isinstance(value, int | float) and 0 <= value < 1 for value in stated.values()):
        raise InputError("An IoU threshold in this config is not a number from 0 to 1.")
    rule = replace(preset.rule, **stated)  # type: ignore[type-var]
    has_usual_maps = config.maps in (0, len(preset.strides))
    return replace(
        config,
        detector=preset.name,
        strides=config.strides or (preset.strides if has_usual_maps else None),
        rule=None if rule == preset.rule else rule,
    )


def with_resize(config: ModelConfig, short_sides: Any, max_size: Any) -> ModelConfig:
    """Training draws one of the short sides. The last is the input size, and the others are augmentation."""
    sides = short_sides if isinstance(short_sides, list) else [short_sides]
    stated = [side for side in (*sides, max_size) if side is not None]
    if not sides or not all(isinstance(side, int | float) and 1 <= side < 1e9 for side in stated):
        raise InputError("The image sizes in this config are not numbers of pixels above zero. Paste only its anchors.")
    config = replace(config, max_size=max_size and int(max_size))
    if short_sides is None:
        return config
    side = int(sides[-1])
    return replace(config, input_size=(side, side), scale_range=(min(sides) / side, max(sides) / side))


def stretches() -> InputError:
    return InputError(
        "This config stretches images to a fixed shape. For RetinaNet and Faster R-CNN, only the resize that keeps an "
        "image's shape is modelled."
    )


def listed(values: Iterable[float]) -> str:
    return f"[{', '.join(map(plain, values))}]"


def tupled(values: Sequence[float]) -> str:
    return f"({plain(values[0])},)" if len(values) == 1 else f"({', '.join(map(plain, values))})"


def short_sides(model: Detector) -> list[int]:
    """The short sides that training draws from, at even steps over the scale range, with the input size last."""
    side, (least, most) = model.input_size[0], model.augmentation.scale_range
    sides = {round(side * (least + (most - least) * i / (_SHORT_SIDES - 1))) for i in range(_SHORT_SIDES)}
    return [*sorted(sides - {side}), side]


def as_grid(layout: Layout) -> GridLayout:
    if not isinstance(layout, GridLayout):
        raise InputError("These anchors are a list of widths and heights, as YOLO has, not sizes and aspect ratios.")
    return layout
