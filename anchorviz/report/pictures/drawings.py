"""Small SVG drawings of boxes, to scale. They hold none of the user's text."""

from collections.abc import Iterable, Sequence

import numpy as np

from anchorviz.report.figures import style
from anchorviz.types import Floats

SIDE = 150
MIDDLE = np.full(2, SIDE / 2)
_CAR = "M-54 15v-18l20-4 14-19h38l16 19 20 5v17h-11a11 11 0 0 1-22 0h-42a11 11 0 0 1-22 0z"  # 108 by 52


def svg(shapes: Iterable[str], width: int = SIDE, height: int = SIDE) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(shapes)}</svg>'


def position(centre: Floats, size: Floats) -> str:
    """The attributes that place a `<rect>`."""
    (x, y), (width, height) = centre - size / 2, size
    return f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'


def box(centre: Floats, size: Floats, colour: str, *, filled: bool = False, line: float = 2) -> str:
    paint = f'stroke="{colour}" stroke-width="{line}" fill="{colour}" fill-opacity="{0.25 if filled else 0}"'
    return f"<rect {position(centre, size)} {paint}/>"


def centred(
    sizes: Floats, colours: Sequence[str], *, span: float | None = None, filled: int = 0, shifts: Floats | None = None
) -> str:
    """Boxes on one centre, or `shifts` away from it, in a square of `span` pixels. The first `filled` are shaded."""
    shifts = np.zeros_like(sizes) if shifts is None else shifts
    scale = (SIDE - 10) / (span or (sizes + 2 * shifts).max())
    return svg(
        box(MIDDLE + scale * shifts[i], scale * sizes[i], colour, filled=i < filled) for i, colour in enumerate(colours)
    )


def what_an_anchor_is() -> str:
    """Three preset sizes; an object with the closest of them; and that anchor adjusted to the object."""
    anchors, car = np.array([(34, 74), (96, 44), (26, 26)]), np.array((112, 56))
    centres = [np.array((x, 45)) for x in (85, 275, 465)]
    words = ("Anchors: preset sizes", "The closest to an object", "is adjusted to fit it")
    shapes = [box(centres[0], size, style.LEARNED, line=3 if i == 1 else 1.2) for i, size in enumerate(anchors)]
    for centre, size in zip(centres[1:], (anchors[1], car), strict=True):
        shapes += [f'<path transform="translate({centre[0]} {centre[1]})" d="{_CAR}" fill="{style.BOXES}"/>']
        shapes += [box(centre, size, style.LEARNED, line=3)]
    lettering = f'text-anchor="middle" font-family="sans-serif" fill="{style.CURRENT}"'
    shapes += [
        f'<text x="{x}" y="103" font-size="15" {lettering}>{line}</text>'
        for (x, _), line in zip(centres, words, strict=True)
    ]
    shapes += [f'<text x="{x}" y="52" font-size="22" {lettering}>→</text>' for x in (178, 370)]
    return svg(shapes, 550, 110)
