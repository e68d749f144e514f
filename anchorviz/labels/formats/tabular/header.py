"""The meaning of the column names in a table's header."""

import re
from collections.abc import Sequence

from anchorviz.labels.parsing.rows import Row, TextFile

_SPELLINGS = {
    "image": "filename imagename imageid imagepath imagefile imagefilename filepath image img imgname file path",
    "label": "classname labelname categoryname class label category classid labelid categoryid cls "
    "categories classes labels",
    "xmin": "xmin x1 left xtl minx bboxleft",
    "ymin": "ymin y1 top ytl miny bboxtop",
    "xmax": "xmax x2 right xbr maxx",
    "ymax": "ymax y2 bottom ybr maxy",
    "cx": "cx xc xcenter xcentre centerx centrex",
    "cy": "cy yc ycenter ycentre centery centrey",
    "x": "x bboxx",
    "y": "y bboxy",
    "w": "bboxwidth boxwidth bboxw boxw w width",
    "h": "bboxheight boxheight bboxh boxh h height",
    "image_width": "imagewidth imgwidth imgw imagew originalwidth",
    "image_height": "imageheight imgheight imgh imageh originalheight",
    "ignored": "difficult iscrowd isgroupof ignore ignored",
    "split": "split subset set",
    "score": "score confidence conf",
    "boxes": "bbox bboxes boxes boxesstring boundingbox boundingboxes bndbox",
    "angle": "angle rotation theta",
    "degrees": "degrees angledeg",
    "radians": "radians anglerad",
    "other": "x0 y0 x3 y3",
}
"""Where a header has two spellings of one role, the earlier one wins. `other` marks layouts that are not read."""

ROLES = {spelling: role for role, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_RANK = {spelling: rank for rank, spelling in enumerate(ROLES)}

Layout = dict[str, int]
"""The column of each role."""


def spelling(name: str) -> str:
    """A normalised column name: `X_Min (px)` and `bbox_xmin` both give `xmin`."""
    plain = re.sub(r"\(.*\)|\[.*\]|[ _]px$|[^a-z0-9]", "", name.lower().removeprefix("objects."))
    return re.sub(r"^(b?box|bb|roi)(?=[xy](min|max|1|2)$)", "", plain)


def layout_of(header: Sequence[str]) -> Layout:
    names = [spelling(cell) for cell in header]
    known = sorted((name for name in names if name in ROLES), key=_RANK.__getitem__, reverse=True)
    layout = {ROLES[name]: names.index(name) for name in known}
    for role, name in (("w", "width"), ("h", "height")):  # beside `w` or `bbox_width`, it is the image's
        if name in names and layout[role] != names.index(name):
            layout.setdefault(f"image_{name}", names.index(name))
    if "name" in names:  # `name` is the image or the class, whichever has no other column
        layout.setdefault("image" if "label" in layout else "label", names.index("name"))
    if "x0" in names and "x2" not in names and {"y0", "x1", "y1"} <= {*names}:
        del layout["other"]
        layout |= dict(zip(("xmin", "ymin", "xmax", "ymax"), map(names.index, ("x0", "y0", "x1", "y1")), strict=True))
    return layout


def parse_header(row: Row) -> tuple[str, Layout] | None:
    """The separator and layout, if this row names a box's or an image's sides."""
    if len(row.text) > 2000:
        return None
    for separator in ",;\t| ":
        names = row.split(separator)
        layout = layout_of(names)
        sides = ({"xmin", "ymin", "xmax", "ymax"}, {"w", "h"}, {"image", "image_width", "image_height"})
        if any(roles <= layout.keys() for roles in sides) and (
            separator != " " or all(spelling(name) in ROLES for name in names)
        ):
            return separator, layout
    return None


def take_header(file: TextFile) -> Layout | None:
    """The layout in the file's header, or None. Also sets the file's separator and erases the header."""
    for row in file.first_rows():
        if header := parse_header(row):
            file.separator, layout = header
            file.blank_through(row)
            return layout
    return None
