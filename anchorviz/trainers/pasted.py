"""Anchors pasted in an export syntax that is not a whole config."""

import csv
import re

from anchorviz.errors import InputError
from anchorviz.trainers.config import NUMBER, Current, checked_masks, from_list, from_rows, mean_area, numbers, pairs

_MOST_CELLS = 20


def parse(text: str) -> Current:
    text = re.sub(r"#.*", "", text).strip()
    if re.match(r'"?feature_map\b', text):
        return _from_csv(text)
    if masks := _value(text, "anchor_masks"):  # PaddleDetection
        return _masked(_value(text, "anchors"), _rows(masks), _value(text, "downsample_ratios"))
    if "base_sizes" in text or re.search(r"\banchors\s*=\s*\[", text):  # MMDetection and MMYOLO
        nested = _value(text, "base_sizes") or _value(text, "anchors")
        return _from_nested(nested, [int(stride) for stride in numbers(_value(text, "strides"))] or None)
    if line := re.search(r"^\s*anchors\s*=(.*)", text, re.MULTILINE):  # lines of a Darknet cfg
        mask_lines = re.findall(r"^\s*mask\s*=(.*)", text, re.MULTILINE)
        return _masked(line[1], [numbers(mask) for mask in mask_lines if len(mask_lines) > 1], "")
    text = re.sub(r"^\s*-\s", "", text, flags=re.MULTILINE)
    if re.sub(rf"{NUMBER}|[\s,;/x×()\[\]]", "", text) or not text:
        raise InputError(
            "No anchors were found here. Paste them as an export gives them, or as pairs: 10,13, 16,30, ..."
        )
    if ";" in text and re.search(r"\d,\d+\s*;", text):
        raise InputError("With both semicolons and commas, a comma may be a decimal mark. Write 10.5,13, 16,30, ...")
    if re.match(r"\[\s*\[\s*\[", text) and max(numbers(text), default=0) < _MOST_CELLS:
        raise InputError("These look like a model's anchors in grid cells. Multiply each map's by its stride.")
    return _from_nested(text if re.match(r"\[\s*\[", text) else f"[{text}]", None)


def _from_nested(nested: str, strides: list[int] | None) -> Current:
    """A list with a list for each feature map; or a list of pairs or of numbers, which says nothing of maps."""
    rows = _rows(nested)
    if strides or (len(rows) > 1 and min(map(len, rows)) > 2):
        return from_rows(rows or [[]], strides)
    return from_list(numbers(nested))


def _masked(anchor_text: str, masks: list[list[float]], stride_text: str) -> Current:
    if not masks:
        return from_list(numbers(anchor_text))
    anchors = pairs(numbers(anchor_text))
    rising = sorted(checked_masks(masks, anchors), key=lambda mask: mean_area(anchors[i] for i in mask))
    strides = tuple(sorted(int(stride) for stride in numbers(stride_text)))
    return Current(anchors, tuple(rising), strides or None, len(rising))


def _from_csv(text: str) -> Current:
    by_stride: dict[int, list[float]] = {}
    try:
        for row in csv.DictReader(text.splitlines(), delimiter=";" if ";" in text else "\t" if "\t" in text else ","):
            sides = [float(row[side].replace(",", ".")) for side in ("width", "height")]
            by_stride.setdefault(int(row["stride"]), []).extend(sides)
    except (AttributeError, KeyError, TypeError, ValueError, csv.Error) as error:
        raise InputError("A CSV of anchors needs a number under stride, width and height in every row.") from error
    return from_rows(list(by_stride.values()) or [[]], list(by_stride))


def _value(text: str, key: str) -> str:
    """The bracketed list after the first `key=` or `key:` that has one."""
    start = re.search(rf"\b{key}\s*[=:]\s*\[", text)
    depth = 0
    for bracket in re.finditer(r"[\[\]]", text[start.end() - 1 :]) if start else ():
        depth += 1 if bracket[0] == "[" else -1
        if start and not depth:
            return text[start.end() - 1 :][: bracket.end()]
    return ""


def _rows(nested: str) -> list[list[float]]:
    """The numbers in each list one level inside a list."""
    rows, depth = list[list[float]](), 0
    for token in re.findall(rf"[\[\]]|{NUMBER}", nested):
        depth += {"[": 1, "]": -1}.get(token, 0)
        if token == "[" and depth == 2:
            rows.append([])
        elif token not in "[]" and depth >= 2:
            rows[-1].append(float(token))
    return rows
