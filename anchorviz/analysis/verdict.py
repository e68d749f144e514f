"""Should the anchors change? One rule for every set; `docs/method.md` states it."""

from anchorviz.analysis.held_out import MIN_BOXES, MIN_IMAGES, Gain
from anchorviz.analysis.result import Findings

CLEAR_GAIN = 0.02
"""Mean IoU that the whole interval of a gain must reach."""
_MIN_FIXED_WITHOUT_HELD_OUT = 10

HEADLINES = {
    "switch": "Switch to the learned anchors",
    "trial": "Worth one comparison run",
    "keep": "Keep your anchors",
}


def decide(found: Findings) -> tuple[str, str]:
    """The verdict, and its reason in one sentence."""
    verdict, because = _switch(found) or _trial_or_keep(found)
    if drawback := found.model.rule.drawback(found.current, found.learned):
        because += f"; {drawback}" if verdict == "keep" else f"; but {drawback}"
    return verdict, f"{HEADLINES[verdict]}: {because}."


def _switch(found: Findings) -> tuple[str, str] | None:
    # No anchor helps a box that the trainer discards.
    trainable = ~found.model.always_discards(found.boxes.sizes)
    min_fixed = 1 if found.held_out else _MIN_FIXED_WITHOUT_HELD_OUT
    because = found.model.rule.reason_to_switch(found.current, found.learned, trainable, min_fixed)
    return ("switch", because) if because else None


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


def _change(gain: Gain) -> str:
    return f"{gain.current:.2f} to {gain.learned:.2f}"
