"""The input size that an OpenMMLab config trains at, from the steps of its pipeline."""

from typing import Any

from anchorviz.trainers.config import positive_numbers
from anchorviz.trainers.grid.generator import AnchorGenerator, resize_error
from anchorviz.trainers.parsing.values import Object, Unknown, get, get_known, get_text, walk

Step = dict[Any, Any]

_NESTING = ("dataset", "datasets", "pipeline", "transforms")
_RESIZES = ("Resize", "RandomResize", "RandomChoiceResize")
_MMYOLO_RESIZES = ("Mosaic", "Mosaic9", "YOLOv5KeepRatioResize", "LetterResize")


def training_steps(tree: dict[Any, Any], inherits_data: bool) -> list[Step]:
    """Those that the file shows. If it inherits its dataloader, a train_pipeline that it does not pass on is unused."""
    for path in ("train_dataloader", "data.train", *(() if inherits_data else ("train_pipeline", "test_pipeline"))):
        items = list(walk(get(tree, path), _NESTING))
        for item in items:
            source = item.source if isinstance(item, Object) and not item else item
            if isinstance(source, Unknown) and not source.is_inherited:
                raise source.error()
        if steps := [item for item in items if isinstance(item, dict) and _kind(item) in _RESIZES + _MMYOLO_RESIZES]:
            return steps + [item for item in items if isinstance(item, dict) and _kind(item) == "YOLOv5RandomAffine"]
    return []


def with_short_sides(config: AnchorGenerator, steps: list[Step]) -> AnchorGenerator:
    """Each scale is a limit on the long side and a short side. Of several resizes, the last decides."""
    step = _last_resize(steps, _RESIZES)
    if step is None:
        return config
    if not get(step, "keep_ratio"):
        raise resize_error("stretches images to a fixed shape (keep_ratio is not True)")
    scales = _scales(step)
    config = config.with_short_sides(sorted(map(min, scales)), max(map(max, scales)))
    return config.with_settings(resize="short-side", scale_range=_range(step, "ratio_range"))


def yolo_settings(steps: list[Step]) -> dict[str, Any]:
    step = _last_resize(steps, _MMYOLO_RESIZES) or _last_resize(steps, _RESIZES)
    if step is None:
        return {}
    scales = _scales(step)
    largest = max(scales)
    settings: dict[str, Any] = {"input_size": (round(largest[0]), round(largest[-1])), "resize": "letterbox"}
    if _kind(step) in _RESIZES:
        settings["resize"] = "letterbox" if get(step, "keep_ratio") else "stretch"
        settings["scale_range"] = _range(step, "ratio_range") or (min(scales)[0] / largest[0], 1.0)
    elif _kind(steps[-1]) == "YOLOv5RandomAffine":
        settings["scale_range"] = _range(steps[-1], "scaling_ratio_range")
    return settings


def _last_resize(steps: list[Step], kinds: tuple[str, ...]) -> Step | None:
    """None also if it takes its size from the base file."""
    step = next((step for step in reversed(steps) if _kind(step) in kinds), None)
    if step is None:
        return None
    if get(step, "scale_factor"):
        raise resize_error("scales images by a factor (scale_factor)")
    values = [step.get(key) for key in ("scale", "scales", "img_scale")]
    return step if any(values) and not _is_inherited(values) else None


def _scales(step: Step) -> list[tuple[float, ...]]:
    given = get_known(step, "scale") or get_known(step, "scales") or get_known(step, "img_scale")
    given = given if isinstance(given, list) else [given]
    return [positive_numbers(each, "A resize's scale") for each in (given if isinstance(given[0], list) else [given])]


def _range(step: Step, key: str) -> tuple[float, float] | None:
    if step.get(key) is None or _is_inherited(step[key]):
        return None
    ends = positive_numbers(get_known(step, key), key)
    return round(min(ends), 6), round(max(ends), 6)


def _is_inherited(value: Any) -> bool:
    sources = (item.source if isinstance(item, Object) else item for item in walk(value))
    return any(isinstance(source, Unknown) and source.is_inherited for source in sources)


def _kind(step: Step) -> str:
    return get_text(step, "type").rpartition(".")[2]
