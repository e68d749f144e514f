"""Small SVG drawings of boxes, to scale. They hold none of the user's text."""

from collections.abc import Iterable, Sequence

import numpy as np

from anchorviz.analysis.details.explain import sample_rows
from anchorviz.analysis.result import Analysis
from anchorviz.report.figures import style
from anchorviz.types import Floats

_SIDE = 150
_MIDDLE = np.full(2, _SIDE / 2)
_FEW = 14
_CAR = "M-54 15v-18l20-4 14-19h38l16 19 20 5v17h-11a11 11 0 0 1-22 0h-42a11 11 0 0 1-22 0z"  # 108 by 52


def centred(
    sizes: Floats, colours: Sequence[str], *, span: float | None = None, filled: int = 0, shifts: Floats | None = None
) -> str:
    """Boxes on one centre, or `shifts` away from it, in a square of `span` pixels. The first `filled` are shaded."""
    scale = (_SIDE - 10) / (span or sizes.max())
    centres = _MIDDLE + scale * (np.zeros_like(sizes) if shifts is None else shifts)
    return _svg(_box(centres[i], sizes[i] * scale, colour, i < filled) for i, colour in enumerate(colours))


def what_an_anchor_is() -> str:
    """Three preset sizes; an object's box beside the closest of them; and that anchor adjusted to the box."""
    anchors, box = np.array([(34, 74), (96, 44), (26, 26)]), np.array((112, 56))
    centres = [np.array((x, 45)) for x in (85, 275, 465)]
    words = ("Anchors: preset sizes", "The closest to an object", "is adjusted to fit it")
    shapes = [
        _box(centres[0], size, colour)
        for size, colour in zip(anchors, (style.CURRENT, style.LEARNED, style.CURRENT), strict=True)
    ]
    for centre, size in zip(centres[1:], (anchors[1], box), strict=True):
        shapes += [f'<path transform="translate({centre[0]} {centre[1]})" d="{_CAR}" fill="{style.hue(1)}"/>']
        shapes += [_box(centre, size, style.LEARNED)]
    lettering = f'text-anchor="middle" font-family="sans-serif" fill="{style.CURRENT}"'
    shapes += [
        f'<text x="{x}" y="103" font-size="15" {lettering}>{line}</text>'
        for (x, _), line in zip(centres, words, strict=True)
    ]
    shapes += [f'<text x="{x}" y="52" font-size="22" {lettering}>→</text>' for x in (178, 370)]
    return _svg(shapes, 550, 110)


def steps(result: Analysis) -> list[tuple[str, str, str]]:
    """From labelled boxes to anchors on feature maps: a drawing, a title and a line for each step."""
    model, sizes = result.model, result.boxes.sizes
    colours = style.anchor_colours(result.learned.layout)
    few = sizes[sample_rows(len(sizes), _FEW)]
    return [
        (one_image(result), "Labelled boxes", f"{len(sizes):,} boxes, scaled to the network's input."),
        (centred(few, [style.LEARNED] * len(few)), "Sizes only", "Where a box lies does not matter, only its shape."),
        (_cloud(result, colours), "Clusters", "Boxes that overlap well form a group."),
        (centred(result.anchors, colours), "Anchors", f"Each of the {len(colours)} groups gives one anchor."),
        (grids(len(model.strides)), "Feature maps", "Small anchors go on the fine grid, large on the coarse."),
    ]


def _svg(shapes: Iterable[str], width: int = _SIDE, height: int = _SIDE) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(shapes)}</svg>'


def _box(centre: Floats, size: Floats, colour: str, filled: bool = False, width: float = 2) -> str:
    (x, y), (w, h) = centre - size / 2, size
    paint = f'stroke="{colour}" stroke-width="{width}" fill="{colour}" fill-opacity="{0.25 if filled else 0}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{w:.1f}" height="{h:.1f}" {paint}/>'


def one_image(result: Analysis) -> str:
    """The boxes of one image, in a frame of the input's shape."""
    boxes, frame = result.boxes, np.array(result.model.input_size)
    counts = np.bincount(boxes.images)
    rows = np.flatnonzero(boxes.images == np.where(counts > 0, np.abs(counts - _FEW), np.inf).argmin())
    rows = rows[sample_rows(len(rows), 3 * _FEW)]
    if boxes.image_sizes is not None:
        frame = result.model.resize.input_shapes(boxes.image_sizes)[boxes.images[rows[0]]]
    scale = (_SIDE - 10) / frame.max()
    anywhere = np.random.default_rng(0).uniform(0.2, 0.8, (len(rows), 2)) * frame
    centres = np.where(np.isnan(boxes.centres[rows]), anywhere, boxes.centres[rows] % frame)
    drawn = (
        _box(_MIDDLE + (centre - frame / 2) * scale, size * scale, style.LEARNED, True, 1)
        for centre, size in zip(centres, boxes.sizes[rows], strict=True)
    )
    return _svg([_box(_MIDDLE, frame * scale, style.CURRENT, width=1), *drawn])


def _cloud(result: Analysis, colours: Sequence[str]) -> str:
    rows = sample_rows(len(result.boxes), 300)
    logs = np.log(result.boxes.sizes[rows])
    places = (logs - logs.min(axis=0)) / np.maximum(np.ptp(logs, axis=0), 1e-6) * (_SIDE - 16) + 8
    owners = result.learned.matching.best[rows]
    return _svg(
        f'<circle cx="{x:.0f}" cy="{_SIDE - y:.0f}" r="2.5" fill="{colours[owner]}"/>'
        for (x, y), owner in zip(places, owners, strict=True)
    )


def grids(maps: int) -> str:
    side, shapes = 72, []
    for i in range(maps):
        cells = max(1, 8 >> i)
        corner = 5 + i * (_SIDE - 10 - side) / max(maps - 1, 1)
        for place in np.ndindex(cells, cells):
            centre = corner + (np.array(place) + 0.5) * side / cells
            shapes.append(_box(centre, np.full(2, side / cells), style.hue(i), True, 1))
    return _svg(shapes)
