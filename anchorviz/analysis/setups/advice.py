"""The one setup to train with, and why. `docs/method.md` states the rule."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from anchorviz.analysis.boxes.selection import Selection, select_for_learning
from anchorviz.analysis.settings.resolver import ResolvedSettings
from anchorviz.analysis.setups.candidates import Setup, candidates
from anchorviz.analysis.setups.measure import MeasuredSetup, SelectedBoxes
from anchorviz.labels import Labels
from anchorviz.text import share_text, short_size_text
from anchorviz.trainers import ALL_DETECTORS
from anchorviz.types import Size

MANY_SMALL = 0.1
"""From this share of small boxes, in one class or on average, another setup is looked for."""
MANY_CUT, MANY_CUT_IN_A_CLASS = 0.02, 0.1
"""Tiles are unfit if they cut more than these shares of the boxes."""

_CLEAR_DROP = 0.25  # a share clearly falls if it halves, or falls by this much
_NEARLY_AS_GOOD = 0.05  # in the share of small boxes
_MOST_WORK = 10  # times that of the detector's default setup, for a setup that enlarges the images
_OWN_RESOLUTION = 1.05  # the scale up to which an image does not count as enlarged
_TILE_EFFORT = 2  # slicing is work for the user, so tiles must cost this many times less than whole images


class SetupAdvice:
    """Only the setups that the recommendation needs are measured, until `table` is asked for."""

    def __init__(self, labels: Labels, settings: ResolvedSettings, selection: Selection) -> None:
        self.settings = settings
        self._boxes = SelectedBoxes(labels, settings, selection)
        setups = [MeasuredSetup(each, self._boxes) for each in candidates(settings, self._boxes.image_sizes)]
        self.in_use = setups[0]
        # A setup has no known cost if it depends on an image size that is not known.
        self._setups = [each for each in setups if each is self.in_use or np.isfinite(self.cost(each))]

    def cost(self, setup: MeasuredSetup) -> float:
        """Against the setup in use."""
        return 1.0 if setup is self.in_use else setup.work / self.in_use.work

    @cached_property
    def recommended(self) -> MeasuredSetup:
        if cuts_too_many(self.in_use):
            return self._without_cuts()
        if self.in_use.sizes.small.worst < MANY_SMALL:
            return self.in_use
        setups = [each for each in self._costlier() if self._is_worth_its_cost(each)]
        # A larger input shows the network more detail and keeps the pretrained head, so it comes first while it can.
        plain = [each for each in setups if self._changes_only_the_size(each) and not self._enlarges(each)]
        for each in (*plain, *setups):
            if self._is_enough(each) and self._clearly_helps(each) and self._loses_no_box(each):
                return each
        helpful = [each for each in setups if self._clearly_helps(each)]
        while helpful:
            if self._loses_no_box(best := _nearly_the_best(helpful)):  # the slow test, so it comes last
                return best
            helpful.remove(best)
        return self.in_use

    @property
    def changes(self) -> dict[str, Any]:
        """The options that adopt the recommended setup. Empty if that is the one in use."""
        return self.recommended.setup.options(self.settings)

    @property
    def name(self) -> str:
        return self.recommended.setup.name

    @cached_property
    def image_size(self) -> Size | None:
        """The images' own resolution: that of the median image, if the sizes are known."""
        sizes = self._boxes.image_sizes
        if np.isnan(sizes).any():
            return None
        width, height = sizes[np.argsort(sizes.prod(axis=1), kind="stable")[len(sizes) // 2]]
        return round(width), round(height)

    @property
    def sentence(self) -> str:
        """Why this setup. It may hold a class name: show it as text."""
        now, best = self.in_use, self.recommended
        if best is now:
            if now.sizes.small.worst >= MANY_SMALL:
                return f"{self._small_boxes}. No other setup helps enough to be worth its cost."
            return f"The boxes are large enough for {now.setup.name}."
        if cuts_too_many(now):
            return f"{cut_text(now)}. {best.setup.name} cuts {share_text(best.cut.overall)}."
        after = best.sizes.small.overall
        return (
            f"{self._small_boxes}. With {best.setup.name}, {share_text(after)} of the boxes are too small, "
            f"at {self.cost(best):.2g} times the cost."
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each setup, cheapest first. `docs/api.md` lists the columns."""
        rows = {each: self._row(each) for each in self._setups}  # in this order, heads share their scaled boxes
        return pd.DataFrame([rows[each] for each in self._cheapest_first]).astype({"tile": "Int64"})

    def with_fewer_small_boxes(self) -> MeasuredSetup | None:
        """The cheapest setup that clearly leaves fewer small boxes, whether or not it is worth its cost."""
        limit = self.in_use.sizes.small.overall / 2
        return next(
            (each for each in self._costlier() if each.sizes.small.overall < limit and self._loses_no_box(each)), None
        )

    @cached_property
    def _cheapest_first(self) -> list[MeasuredSetup]:
        """Of setups that cost the same, the one that changes least comes first."""

        def order(each: MeasuredSetup) -> tuple[float, bool, bool]:
            return round(self.cost(each), 9), each is not self.in_use, each.setup.tile is not None

        return sorted(self._setups, key=order)

    def _costlier(self) -> list[MeasuredSetup]:
        """The setups that may be recommended, in order of preference."""
        setups = [each for each in self._cheapest_first if self.cost(each) > 1 and not cuts_too_many(each)]
        adds_tiles = {each: each.setup.tile is not None and self.settings.tile is None for each in setups}
        return sorted(setups, key=lambda each: self.cost(each) * (_TILE_EFFORT if adds_tiles[each] else 1))

    def _without_cuts(self) -> MeasuredSetup:
        """In place of tiles that cut too many boxes, a setup may cost less, but its input is no smaller."""
        size = max(self.settings.input_size)
        setups = [each for each in self._cheapest_first if max(each.setup.model.input_size) >= size]
        setups = [
            each for each in setups if each.setup.model.name == self.settings.detector and not cuts_too_many(each)
        ]
        if not setups:
            return self.in_use
        as_good = (each for each in setups if each.sizes.small.worst < MANY_SMALL and self._loses_no_box(each))
        return next(as_good, None) or _nearly_the_best(setups)

    def _enlarges(self, each: MeasuredSetup) -> bool:
        """Past the images' own resolution, and past the scale in use."""
        return each.scale > _OWN_RESOLUTION * max(1, self.in_use.scale)

    def _is_enough(self, each: MeasuredSetup) -> bool:
        """Enlarging adds no detail, so it is done for the set as a whole, and not for its worst class."""
        small = each.sizes.small
        return (small.average if self._enlarges(each) else small.worst) < MANY_SMALL

    def _is_worth_its_cost(self, each: MeasuredSetup) -> bool:
        if not self._enlarges(each):
            return True
        default = ALL_DETECTORS[each.setup.model.family or each.setup.model.name]
        is_costly = each.work > _MOST_WORK * MeasuredSetup(Setup(default, None), self._boxes).work
        return self.in_use.sizes.small.average >= MANY_SMALL and not is_costly

    def _clearly_helps(self, each: MeasuredSetup) -> bool:
        new, now = each.sizes, self.in_use.sizes
        fewer_small = _clearly_falls(now.small.worst, new.small.worst) or _clearly_falls(
            now.small.average, new.small.average
        )
        return fewer_small and new.under_cell <= now.under_cell / 2

    def _changes_only_the_size(self, each: MeasuredSetup) -> bool:
        return each.setup.model.name == self.settings.detector and each.setup.tile is None

    def _loses_no_box(self, each: MeasuredSetup) -> bool:
        new, now = each.sizes, self.in_use.sizes
        return (
            new.tiny <= now.tiny
            and new.under_cell <= now.under_cell
            and new.small.overall <= now.small.overall
            and each.unmatched <= self.in_use.unmatched
        )

    @property
    def _small_boxes(self) -> str:
        now = self.in_use
        small = now.sizes.small
        in_a_class = f" ({small.worst:.0%} of class {small.worst_class})" if small.worst_class else ""
        return (
            f"At input size {now.setup.model.resize.size_text}, {share_text(small.overall)} of the boxes{in_a_class} "
            f"are under {now.min_side:.0f} pixels wide or high, which is too small for {now.setup.model.title}"
        )

    def _row(self, each: MeasuredSetup) -> dict[str, Any]:
        model, tile, sizes = each.setup.model, each.setup.tile, each.sizes
        is_cut_known = tile is None or (self._boxes.has_positions and np.isfinite(each.tiles))
        is_recommended = each is self.recommended
        return {
            "detector": model.name,
            "strides": model.strides,
            "input_size": max(model.input_size),
            "input_shape": model.input_size,
            "max_size": model.resize.max_size,
            "tile": tile and max(tile),
            "tile_shape": tile,
            "tiles": each.tiles,
            "scale": each.scale,
            "cost": self.cost(each),
            "tiny_share": sizes.tiny,
            "under_cell_share": sizes.under_cell,
            "small_share": sizes.small.overall,
            "small_share_worst_class": max(sizes.small.worst, sizes.small.overall),
            "unmatched_share": each.unmatched,
            "cut_share": each.cut.overall if is_cut_known else np.nan,
            "in_use": each is self.in_use,
            "recommended": is_recommended,
            "faster": self.cost(each) < 1 and not is_recommended and self._loses_no_box(each) and not each.cut.overall,
            "image_size": self.image_size,
            "options": each.setup.options(self.settings),
        }


def advise_setup(labels: Labels, settings: ResolvedSettings) -> SetupAdvice:
    return SetupAdvice(labels, settings, select_for_learning(labels, settings))


def _clearly_falls(before: float, after: float) -> bool:
    return after < before and (after <= before / 2 or after <= before - _CLEAR_DROP)


def _nearly_the_best(setups: list[MeasuredSetup]) -> MeasuredSetup:
    """The first that leaves nearly as few small boxes as any."""
    fewest = min(each.sizes.small.average for each in setups)
    return next(each for each in setups if each.sizes.small.average <= fewest + _NEARLY_AS_GOOD)


def cuts_too_many(setup: MeasuredSetup) -> bool:
    cut = setup.cut
    return cut.worst > MANY_CUT_IN_A_CLASS or cut.average > MANY_CUT


def cut_text(setup: MeasuredSetup) -> str:
    cut, tile = setup.cut, setup.setup.tile
    assert tile is not None
    in_a_class = f" ({cut.worst:.0%} of class {cut.worst_class})" if cut.worst_class else ""
    return f"Tiles of {short_size_text(tile)} pixels cut {share_text(cut.overall)} of the boxes{in_a_class} apart"
