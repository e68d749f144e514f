"""Should the anchors change? One rule for every set; `docs/method.md` states it."""

import numpy as np

from anchorviz.analysis.held_out import MIN_BOXES, MIN_IMAGES, Gain
from anchorviz.analysis.result import Findings
from anchorviz.core.rules.guard import MIN_GROUP, MIN_MATCHED
from anchorviz.text import listed, share_text
from anchorviz.types import Bools

MIN_RECALL = 0.98
CLEAR_GAIN = 0.02
"""Mean IoU that the whole interval of a gain must reach."""
_NOTICEABLE_LOSS = 0.001

HEADLINES = {
    "switch": "Switch to the learned anchors",
    "trial": "Worth one comparison run",
    "keep": "Keep your anchors",
}


def decide(found: Findings) -> tuple[str, str]:
    """The verdict, and its reason in one sentence."""
    verdict, because = _switch(found) or _trial_or_keep(found)
    current, learned = found.current.lost, found.learned.lost
    if current is not None and learned is not None and learned > current + _NOTICEABLE_LOSS:
        because += f"; {'but ' * (verdict != 'keep')}the learned anchors lose more boxes to collisions"
        because += f", {learned:.1%} against {current:.1%}"
    return verdict, f"{HEADLINES[verdict]}: {because}."


def _switch(found: Findings) -> tuple[str, str] | None:
    if found.model.rule != "ratio":
        return None
    before, after = found.current.fit.best_possible_recall, found.fit.best_possible_recall
    # No anchor mends a box that the trainer discards.
    kept = ~always_discarded(found)
    unmatched = kept & (found.current.matching.matches == 0)
    if np.count_nonzero(unmatched & (found.learned.matching.matches > 0)) < (1 if found.held_out else MIN_GROUP):
        return None
    if before <= MIN_RECALL < after and 1 - unmatched.sum() / kept.sum() <= MIN_RECALL:
        return "switch", (
            f"the current ones leave {1 - before:.1%} of the boxes with no matching anchor, so those are never "
            f"learned, and the learned ones leave {share_text(1 - after)}"
        )
    if found.current.uncovered and not found.learned.uncovered and (after > MIN_RECALL or after >= before):
        return "switch", (
            f"the current ones match under {MIN_MATCHED:.0%} of {listed(found.current.uncovered)}, so the rest is "
            "never learned, and the learned ones mend that"
        )
    return None


def _trial_or_keep(found: Findings) -> tuple[str, str]:
    held = found.held_out
    if held is None:
        return "keep", (
            f"there is too little data to tell a real gain from chance, which takes {MIN_BOXES} boxes of varied sizes "
            f"in {MIN_IMAGES} images"
        )
    unseen = f"on held-out {'images' if found.labels.per_image else 'boxes'}"
    if held.plain.value <= 0:
        return "keep", f"the learned anchors fit no better {unseen} (mean IoU {_change(held.plain)})"
    if held.plain.low < CLEAR_GAIN:
        return "keep", f"the learned anchors show no clear gain {unseen} (mean IoU {_change(held.plain)})"
    gain = f"the learned anchors raise mean IoU {unseen} from {_change(held.plain)}"
    if held.rescaled.low < CLEAR_GAIN:
        return "keep", f"{gain}, but no clear gain is left once training rescales the boxes ({_change(held.rescaled)})"
    return "trial", f"{gain}, and from {_change(held.rescaled)} once training rescales the boxes"


def always_discarded(found: Findings) -> Bools:
    """Too small even at the largest scale of training, or too thin."""
    model, (width, height) = found.model, found.boxes.sizes.T
    short, long = np.minimum(width, height), np.maximum(width, height)
    return (short * model.scales[1] <= model.min_side) | (long >= (model.max_aspect or np.inf) * short)


def _change(gain: Gain) -> str:
    return f"{gain.current:.2f} to {gain.learned:.2f}"
