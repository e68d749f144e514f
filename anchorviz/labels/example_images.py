"""Images for the synthetic examples: a plain background, with a simple drawing that fills each box."""

import numpy as np

from anchorviz.labels import Labels

# Each drawing fills a square of 100 units, which is stretched to its box. `currentColor` varies from box to box.
_DRAWINGS = {
    "person": (
        '<path d="M27 58h46v38H54V70h-8v26H27z" fill="#34405a"/>'
        '<path d="M20 95h27v5H20zM53 95h27v5H53z" fill="#22262e"/>'
        '<path d="M0 54h14v7H0zM86 54h14v7H86z" fill="#d9a57e"/>'
        '<path d="M30 22h40q22 2 30 33H85L74 36v25H26V36L15 55H0q8-31 30-33z" fill="currentColor"/>'
        '<ellipse cx="50" cy="12" rx="18" ry="11" fill="#d9a57e"/>'
        '<path d="M31 11q0-11 19-11t19 11q-19-8-38 0z" fill="#4a3426"/>'
    ),
    "car": (
        '<path d="M0 82V52q0-9 14-12L26 5q2-5 7-5h30q5 0 7 5l12 35q18 3 18 14v28z" fill="currentColor"/>'
        '<path d="M22 40l9-31h15v31zM51 40V9h14l10 31z" fill="#d6ecf7"/>'
        '<path d="M92 52h8v9h-8z" fill="#fff3b8"/>'
        '<g fill="#c9ccd2" stroke="#22262e" stroke-width="9">'
        '<ellipse cx="23" cy="82" rx="8" ry="13.5"/><ellipse cx="77" cy="82" rx="8" ry="13.5"/></g>'
    ),
    "animal": (
        '<path d="M26 60h9v40h-9zM56 60h9v40h-9z" fill="#7d5330"/>'
        '<path d="M0 16q10 6 15 22h42l8-26q2-8 12-8t12 10l11 4v10q-4 7-19 7l-4 30v35h-9V70H23v30h-10V50Q2 38 0 16z" '
        'fill="#b07a45"/><path d="M66 0q10 0 9 22q-11 4-12-8z" fill="#5d3c22"/>'
        '<circle cx="83" cy="15" r="2.2"/><path d="M95 17h5v6h-5z"/><path d="M61 31l19 7-1 6-20-7z" fill="#c8473c"/>'
    ),
    "vehicle": (
        '<rect width="100" height="100" rx="14" ry="24" fill="currentColor"/>'
        '<path d="M60 16l15-6q6 40 0 80l-15-6zM24 18l-10-4q-4 36 0 72l10-4z" fill="#27323f"/>'
        '<rect x="27" y="16" width="30" height="68" rx="4" fill="#fff" opacity=".3"/>'
    ),
    "building": (
        '<rect width="100" height="100" fill="#a9604a"/><path d="M0 0h100L80 50H20z" fill="#cf8468"/>'
        '<path d="M0 0l20 50L0 100zM100 0L80 50l20 50z" fill="#bb7058"/><path d="M60 18h7v14h-7z" fill="#6b6662"/>'
    ),
    "aircraft": (
        '<path d="M50 30l50 30v8L50 55 0 68v-8zM50 84l20 11v5l-20-4-20 4v-5z" fill="#d5dae0"/>'
        '<path d="M28 35h6v13h-6zM66 35h6v13h-6z" fill="#7b8591"/>'
        '<path d="M50 0q7 5 7 20v50l-5 28h-4l-5-28V20q0-15 7-20z" fill="#fafbfc"/>'
        '<path d="M46 10q4-4 8 0v3h-8z" fill="#27323f"/>'
    ),
    "screw": (
        '<circle cx="50" cy="50" r="50" fill="#98a1ab"/><circle cx="50" cy="50" r="41" fill="#d9dee3"/>'
        '<path d="M31 31l38 38M69 31L31 69" stroke="#4b535d" stroke-width="11" stroke-linecap="round"/>'
    ),
    "chip": (
        '<path d="M0 50h100" stroke="#cfd4da" stroke-width="100" stroke-dasharray="9 9.2"/>'
        '<rect y="13" width="100" height="74" rx="4" fill="#20242b"/><circle cx="14" cy="28" r="5" fill="#4b535d"/>'
        '<path d="M28 46h48M28 60h32" stroke="#7b8591" stroke-width="5"/>'
    ),
    "scratch": '<path d="M0 0q75 30 100 100Q20 62 0 0z" fill="#f1e6cf"/>',
}
_PAINTS = ("#d1495b", "#3d7ea6", "#f2f0e9", "#e08e45", "#2a9d8f")

_PARK = (
    '<rect width="640" height="640" fill="#a9cc8c"/>'
    '<path d="M-20 470Q200 330 360 400T660 250M250-20Q330 200 290 380" fill="none" stroke="#e6dcc3" stroke-width="80"/>'
)
_FIELDS = (
    '<rect width="640" height="640" fill="#8fa571"/>'
    '<path d="M0 0h210v230H0zM430 230h210v220H430zM210 450h220v190H210z" fill="#b5b183"/>'
    '<path d="M430 0h210v230H430zM0 230h210v220H0z" fill="#7a9566"/>'
    '<path d="M210 0v640M430 0v640M0 230h640M0 450h640" stroke="#8b8e91" stroke-width="16"/>'
)
_CIRCUIT_BOARD = (
    '<pattern id="tracks" width="64" height="64" patternUnits="userSpaceOnUse">'
    '<path d="M0 10h20l12 12h20l12-12M0 42h14l10 10h26l10-10h4M8 20v14h36" fill="none" stroke="#2b8060"/></pattern>'
    '<rect width="640" height="640" fill="#1d6b4e"/><rect width="640" height="640" fill="url(#tracks)"/>'
)
_BACKGROUNDS = {"person": _PARK, "vehicle": _FIELDS, "screw": _CIRCUIT_BOARD}
"""Each example's background, keyed by a class that only this example has."""


def example_image(labels: Labels, name: str) -> str:
    """The image of this name in an example set, as SVG."""
    boxes = labels.boxes[labels.boxes["image"] == name]
    parts = [_BACKGROUNDS[label] for label in labels.classes if label in _BACKGROUNDS]
    largest_first = np.argsort(-(boxes["width"] * boxes["height"]).to_numpy(), kind="stable")
    for box in boxes.iloc[largest_first].itertuples():
        place = f"translate({box.x:g} {box.y:g}) scale({box.width / 100:g} {box.height / 100:g})"
        parts.append(f'<g transform="{place}" color="{_PAINTS[box.Index % len(_PAINTS)]}">{_DRAWINGS[box.label]}</g>')
    parts.append(
        '<text x="632" y="630" text-anchor="end" font-family="sans-serif" font-size="20" fill="#fff" stroke="#22262e" '
        'stroke-width="3" paint-order="stroke">Synthetic image</text>'
    )
    size = 'width="640" height="640" viewBox="0 0 640 640"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(parts)}</svg>'
