"""Labels and settings to one result."""

import inspect
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from anchorviz.analysis.boxes.selection import Selection, select_for_learning, select_for_validation
from anchorviz.analysis.made_for import with_made_for
from anchorviz.analysis.result import Analysis, Findings, GuardReport
from anchorviz.analysis.settings.resolver import Plan, make_plan
from anchorviz.analysis.settings.table import Settings
from anchorviz.analysis.verdict import decide
from anchorviz.analysis.verdict.cautions import cautions, next_step
from anchorviz.analysis.verdict.held_out import held_out_gain
from anchorviz.core.boxes import Boxes
from anchorviz.core.kmeans.clustering import Elbow
from anchorviz.core.kmeans.guard import find_groups
from anchorviz.core.rules.rule import MEAN_IOU, RESCALED_IOU, Assessment
from anchorviz.core.search import Proposal
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.types import Progress, Size, no_progress


def analyze(
    labels: Labels,
    detector: str | None = None,
    k: int | None = None,
    image_size: Size | None = None,
    *,
    progress: Progress = no_progress,
    **options: Any,
) -> Analysis:
    """Learn anchors for a detector (YOLOv5 by default) and compare them with its current ones."""
    options = {"detector": detector, "k": k, "image_size": image_size, **options}
    return run(labels, settings_of_call(labels, progress, options), progress)


def settings_of_call(labels: object, progress: object, options: Mapping[str, Any]) -> Settings:
    """Checks the arguments of a public function, and gives the settings that its options come to."""
    if not isinstance(labels, Labels):
        raise InputError("labels must be what read_labels returns.")
    if not callable(progress):
        raise InputError("progress must be a function of the share done and a description.")
    return Settings.of(with_made_for(options))


def _with_every_setting(signature: inspect.Signature) -> inspect.Signature:
    """For `help`: the fields of `Settings` in place of **options, which is there to catch a misspelt name."""
    *named, _ = signature.parameters.values()
    options = [
        inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default, annotation=each.type)
        for each in fields(Settings)
        if each.name not in signature.parameters
    ]
    return signature.replace(parameters=[*named, *options])


analyze.__signature__ = _with_every_setting(inspect.signature(analyze))  # type: ignore[attr-defined]


def run(labels: Labels, settings: Settings, progress: Progress = no_progress) -> Analysis:
    plan = make_plan(settings)
    model = plan.model
    progress(0, "Scaling the boxes")
    boxes = select_for_learning(labels, plan)
    model.search.check(boxes, plan.task)

    progress(0.1, "Learning the anchors")
    proposal = model.search.learn(boxes, plan.task)
    held_out = held_out_gain(
        labels,
        boxes,
        select_for_validation(labels, plan, boxes),
        proposal.layout,
        plan,
        lambda share, step: progress(0.25 + 0.6 * share, step),
    )

    progress(0.85, "Measuring the fit")
    rescaled, _ = model.augmentation.apply(boxes, model.input_size)
    learned = model.rule.assess(boxes, rescaled, proposal.layout)
    current = model.rule.assess(boxes, rescaled, model.layout)
    guard = _guard_report(plan, boxes, rescaled, proposal, learned)
    found = Findings(labels, plan, boxes, learned, current, guard, held_out)
    verdict, reason = decide(found)
    return Analysis(
        **vars(found),
        verdict=verdict,
        reason=reason,
        next_step=next_step(found, verdict),
        cautions=cautions(found, verdict),
    )


def elbow_of(result: Analysis, progress: Progress = no_progress) -> Elbow:
    """The elbow for a result's boxes and settings."""
    return result.model.search.elbow(result.boxes, result.plan.task, progress)


def _guard_report(
    plan: Plan, boxes: Selection, rescaled: Boxes, proposal: Proposal, learned: Assessment
) -> GuardReport | None:
    if proposal.unguarded is None or (proposal.unguarded == proposal.layout and not learned.uncovered):
        return None
    before = plan.model.rule.assess(boxes, rescaled, proposal.unguarded)
    protected = tuple(name for name in before.uncovered if name not in learned.uncovered)
    aim = RESCALED_IOU if plan.settings.augment else MEAN_IOU
    matched = {
        group.name: (int(learned.matched[group.rows].sum()), len(group.rows))
        for group in find_groups(boxes)
        if group.name in (*protected, *learned.uncovered)
    }
    return GuardReport(protected, learned.uncovered, before.measures[aim] - learned.measures[aim], matched)
