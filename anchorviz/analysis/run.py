"""Labels and settings to one result."""

from typing import Any

import numpy as np

from anchorviz.analysis.cautions import cautions
from anchorviz.analysis.held_out import held_out_gain
from anchorviz.analysis.result import AnchorSet, Findings, GuardReport, Result
from anchorviz.analysis.scaling import as_size
from anchorviz.analysis.selection import Selection, select, select_for_learning
from anchorviz.analysis.settings import Settings, largest_k, resolve
from anchorviz.analysis.verdict import decide
from anchorviz.core import feature_maps
from anchorviz.core.clustering import Elbow, elbow, learn_anchors, too_few_sizes
from anchorviz.core.measures import best_iou, match
from anchorviz.core.points import Summary
from anchorviz.core.rounding import round_anchors
from anchorviz.core.rules import guard
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.trainers import Current
from anchorviz.trainers.detector import Detector
from anchorviz.types import Bools, Floats, Masks, Progress, Size, no_progress


def analyze(
    labels: Labels,
    detector: str | None = None,
    k: int | None = None,
    image_size: Size | None = None,
    *,
    progress: Progress = no_progress,
    **options: Any,
) -> Result:
    """Learn anchors for a detector (YOLOv5 by default) and compare them with its current ones.

    `options` are the other fields of `Settings`.
    """
    if not isinstance(labels, Labels):
        raise InputError("labels must be what read_labels returns.")
    if not isinstance(options.get("current"), Current | None):
        raise InputError("current must be what read_config or parse_current returns.")
    for name in ("classes", "splits", "strides"):
        if options.get(name) is not None:
            values = [options[name]] if np.isscalar(options[name]) else list(options[name])
            options[name] = tuple(values if name == "strides" else map(str, values))
    if image_size is not None:
        image_size = as_size(image_size, "image_size")
    return run(labels, Settings(detector=detector, k=k, image_size=image_size, **options), progress)


def run(labels: Labels, settings: Settings, progress: Progress = no_progress) -> Result:
    model, k = resolve(settings)
    progress(0, "Scaling the boxes")
    boxes, splits = select_for_learning(labels, settings, model)

    if not settings.augment and (distinct := len(Summary(boxes.sizes).distinct)) < k:
        raise too_few_sizes(distinct, k, largest_k(model, distinct))

    def learn(rows: Bools | slice) -> tuple[Floats, Floats]:
        """The best-fitting anchors for some of the boxes, and those anchors once the guard has seen them."""
        sizes = boxes.sizes[rows]
        target = model.rescaled(sizes)[0] if settings.augment else sizes
        exact = learn_anchors(target, k, settings.method, settings.seed, input_size=max(model.input_size))
        best = round_anchors(exact, model.decimals)
        if not is_guarded:
            return best, best
        groups = guard.find_groups(sizes, boxes.classes[rows], labels.classes)
        return best, guard.protect(sizes, groups, best, model.decimals, settings.seed, target)

    is_guarded = settings.guard and settings.method == "refined" and model.rule == "ratio"
    progress(0.1, "Learning the anchors")
    unguarded, anchors = learn(slice(None))
    held_out = held_out_gain(
        labels,
        boxes,
        _validation(labels, settings, model, splits),
        anchors,
        lambda rows: learn(rows)[1],
        model,
        settings.seed,
        lambda share, step: progress(0.25 + 0.6 * share, step),
    )

    progress(0.85, "Measuring the fit")
    by_size = settings.masks == "size"
    masks = feature_maps.masks_by_size(anchors) if by_size else feature_maps.even_masks(k, len(model.strides))
    learned = measure(labels, boxes, model, anchors, masks)
    report = None
    if is_guarded and (learned.uncovered or not np.array_equal(anchors, unguarded)):
        before = measure(labels, boxes, model, unguarded, masks)
        protected = tuple(name for name in before.uncovered if name not in learned.uncovered)
        cost = (
            before.rescaled_iou - learned.rescaled_iou
            if settings.augment
            else before.fit.mean_iou - learned.fit.mean_iou
        )
        report = GuardReport(protected, learned.uncovered, cost)
    current = measure(labels, boxes, model, np.array(model.anchors), model.masks)
    found = Findings(labels, settings, model, splits, boxes, learned, current, report, held_out)
    verdict, reason = decide(found)
    return Result(**vars(found), verdict=verdict, reason=reason, cautions=cautions(found))


def elbow_of(result: Result, progress: Progress = no_progress) -> Elbow:
    """The elbow for a result's boxes, method and seed."""
    settings, side = result.settings, max(result.model.input_size)
    return elbow(result.boxes.sizes, 15, settings.method, settings.seed, input_size=side, progress=progress)


def measure(labels: Labels, boxes: Selection, model: Detector, anchors: Floats, masks: Masks) -> AnchorSet:
    matching = match(boxes.sizes, anchors)
    positive = feature_maps.positives(boxes.sizes, anchors, model.rule, model.iou_thresh)
    lost, uncovered = None, []
    if model.rule == "ratio":
        uncovered = guard.uncovered(guard.find_groups(boxes.sizes, boxes.classes, labels.classes), matching.matches > 0)
    elif labels.per_image and not np.isnan(boxes.centres).any():
        lost = feature_maps.lost_to_collisions(positive, masks, model.strides, boxes.centres, boxes.images)
    rescaled = model.rescaled(boxes.sizes)[0]
    return AnchorSet(
        anchors=anchors,
        masks=masks,
        matching=matching,
        fit=matching.fit,
        rescaled_iou=float(best_iou(rescaled, anchors).mean()),
        map_shares=feature_maps.map_shares(positive, masks),
        lost=lost,
        uncovered=tuple(group.name for group in uncovered),
    )


def _validation(labels: Labels, settings: Settings, model: Detector, splits: tuple[str, ...]) -> Selection | None:
    if splits != ("train",) or "val" not in labels.splits:
        return None
    try:
        return select(labels, settings, model, ("val",))
    except InputError:  # the size of its images is unknown; the folds need no answer
        return None
