"""The summary's picture: three typical objects, each with its nearest current and learned anchor."""

from collections.abc import Mapping
from html import escape

import numpy as np

from anchorviz.analysis.details.objects import (
    ImagePlace,
    NearestAnchor,
    TypicalObject,
    gain_is_in_bad_fits,
    typical_objects,
)
from anchorviz.analysis.result import Analysis
from anchorviz.report.figures import style
from anchorviz.report.pictures.drawings import position
from anchorviz.types import Floats

_TILE = np.array([140, 100])
_FILLED = 0.8
"""How much of a tile the object and its anchors span."""

_CSS = f"""
.av-objects {{ margin: 0; font-size: .8em; line-height: 1.35; }}
.av-objects > div {{ display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: .5em; }}
.av-objects svg {{ display: block; width: 100%; border-radius: .4em; background: #8882; }}
.av-objects p {{ display: flex; justify-content: center; gap: .4em; margin: .15em 0 0; white-space: nowrap; }}
.av-objects p span {{ overflow: hidden; text-overflow: ellipsis; }}
.av-objects figcaption {{ display: flex; flex-wrap: wrap; justify-content: center; gap: 0 .9em; margin-top: .1em; }}
.av-objects i {{ display: inline-block; width: .9em; height: .5em; margin-right: .3em; border: 2px solid; }}
.av-objects svg:has(image[href]) .object {{ display: none; }}
.av-objects:has(image[href]) span:has(> .object) {{ display: none; }}
.av-objects svg:not(:has(image[href])) .on-image {{ display: none; }}
.av-objects text {{ font-size: 9px; text-anchor: end; fill: #fff; stroke: #000; paint-order: stroke; }}
.av-objects em {{ font-style: normal; color: color-mix(in srgb, {style.LEARNED} 75%, currentColor); }}
.av-objects .current {{ color: {style.CURRENT}; border-style: dashed; stroke-dasharray: 7 3; }}
.av-objects .learned {{ color: {style.LEARNED}; }}
.av-objects .object {{ color: {style.BOXES}; }}
"""


def files(result: Analysis) -> set[str]:
    """The names of the images that the picture can show."""
    return {each.image.file for each in typical_objects(result) if each.image}


def html(result: Analysis, urls: Mapping[str, str | None]) -> str:
    """The picture with its legend and style. `urls` is by image name.

    Only the images in `urls` are named. Where the URL is None, a script can set the `href` of the image element, which
    has the name in `data-file`. An object with no image is a shaded box.
    """
    tiles = "".join(_tile(each, urls, result.labels.synthetic) for each in typical_objects(result))
    entries = {"object": "Object", "current": result.current_name, "learned": "Learned"}
    legend = "".join(f'<span><i class="{kind}"></i>{name}</span>' for kind, name in entries.items())
    if gain_is_in_bad_fits(result):
        legend = f"<span>Objects that fit badly before.</span>{legend}"
    return (
        f'<figure class="av-objects"><style>{_CSS}</style><div>{tiles}</div>'
        f"<figcaption>{legend}<span>% = overlap</span></figcaption></figure>"
    )


def _tile(shown: TypicalObject, urls: Mapping[str, str | None], synthetic: bool) -> str:
    anchors = {"current": shown.current, "learned": shown.learned}
    low = np.min([-shown.size / 2, *(each.shift - each.size / 2 for each in anchors.values())], axis=0)
    high = np.max([shown.size / 2, *(each.shift + each.size / 2 for each in anchors.values())], axis=0)
    zoom = _FILLED * float((_TILE / (high - low)).min())
    centre = _TILE / 2 - zoom * (low + high) / 2

    parts = []
    if shown.image and shown.image.file in urls:
        parts.append(_image(shown.image, urls[shown.image.file], centre, zoom))
    parts.append(_shade_around(centre, zoom * shown.size))
    box = position(centre, zoom * shown.size)
    parts.append(f'<rect class="object" {box} stroke="currentColor" stroke-width="1.5" fill="{style.BOXES}66"/>')
    parts += [_anchor(anchor, kind, centre, zoom) for kind, anchor in anchors.items()]
    if synthetic:
        parts.append('<text class="on-image" x="137" y="97">synthetic</text>')

    label = f"class {shown.label}" if shown.label.isdecimal() else escape(shown.label)
    before, after = f"{shown.current.iou:.0%}", f"{shown.learned.iou:.0%}"
    about = f"{label}: the nearest current anchor overlaps it by {before}, the nearest learned anchor by {after}."
    return (
        f'<div title="{about}"><svg viewBox="0 0 {_TILE[0]} {_TILE[1]}" role="img" aria-label="{about}">'
        f"{''.join(parts)}</svg><p><span>{label}</span><b>{before}→<em>{after}</em></b></p></div>"
    )


def _image(place: ImagePlace, url: str | None, centre: Floats, zoom: float) -> str:
    """The image as the network sees it, so a stretched image is drawn stretched."""
    scale = zoom / place.scale
    (x, y), (width, height) = centre - place.centre * scale, place.size
    source = f'href="{escape(url)}"' if url else ""
    return (
        f'<image data-file="{escape(place.file)}" {source} width="{width:g}" height="{height:g}" '
        f'preserveAspectRatio="none" transform="translate({x:.2f} {y:.2f}) scale({scale[0]:.6g} {scale[1]:.6g})"/>'
    )


def _shade_around(centre: Floats, size: Floats) -> str:
    """On an image, the object's box is the bright part. A third outline would be hard to tell from the anchors."""
    (x, y), (width, height) = centre - size / 2, size
    outline = f"M0 0H{_TILE[0]}V{_TILE[1]}H0z M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z"
    return f'<path class="on-image" d="{outline}" fill-rule="evenodd" opacity=".5"/>'


def _anchor(anchor: NearestAnchor, kind: str, centre: Floats, zoom: float) -> str:
    """On an image, the line lies on a white one, so that it shows on any background."""
    box = position(centre + zoom * anchor.shift, zoom * anchor.size)
    return (
        f'<rect class="on-image" {box} fill="none" stroke="#fff" stroke-width="3.4" opacity=".85"/>'
        f'<rect class="{kind}" {box} fill="none" stroke="currentColor" stroke-width="2.4"/>'
    )
