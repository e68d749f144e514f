"""A list of widths and heights, as people type or print it. All of the text is read, or it is refused."""

import re
from typing import Any

from anchorviz.errors import InputError

NUMBER = r"[-+]?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?"  # possessive, so that a long one takes linear time
_COMMENT = r"(?:#(?!N/A|[A-Z/0]{3,7}[!?])|//).*"  # a spreadsheet's #N/A or #REF! is a missing number
_NAME = r"[a-z_.]{0,20}anchors?[a-z_]{0,20}\s*+[=:]"
_COLUMN_TITLES = r"\"?w(?:idth)?\"?[ \t,;]++\"?h(?:eight)?\b\"?"
_ARRAY = r"(?:(?:np|numpy|torch)\.)?(?:array|tensor)(?=\()"
_START = re.compile(rf"\s*+(?:{_NAME}|{_COLUMN_TITLES})?\s*+(?:{_ARRAY})?", re.IGNORECASE)
_ARRAY_OPTIONS = r"\b(?:device|dtype)=[\w.:'\"]++"
_TOKEN = re.compile(rf"(?P<number>{NUMBER}(?![.\d]))|(?P<mark>[][(){{}};/|])|[\s,x×*\"']|(?P<other>\S{{1,30}})", re.I)
_CLOSING = {"[": "]", "(": ")", "{": "}"}
_MAX_DEPTH = 8


def starts_like_list(text: str) -> bool:
    return bool(re.match(r"[\s\[({\"'-]*+\.?\d", _bare(text)))


def is_only_list(text: str) -> bool:
    return starts_like_list(text) and not any(token["other"] for token in _TOKEN.finditer(_bare(text)))


def is_mostly_list(text: str) -> bool:
    """Whether a stray word is a likelier cause of trouble than the kind of file."""
    kinds = [token.lastgroup for token in _TOKEN.finditer(_bare(text))]
    return kinds.count("number") > 3 * kinds.count("other") > 0


def read_rows(text: str, first_line: int = 1) -> list[list[float]]:
    """The numbers, in the groups that the outermost brackets or semicolons make. Without those there is one row."""
    lines = _bare(text).split("\n")
    _check_decimal_commas(lines, first_line)
    if re.match(rf"\s*+{NUMBER}\s*+;", "\n".join(lines)):  # it separates a width from its height, as in a spreadsheet
        lines = [line.replace(";", " ") for line in lines]
    groups: list[list[Any]] = [[[]]]  # for each open bracket, its parts between semicolons
    closing: list[str] = []
    for number, line in enumerate(lines, first_line):
        for token in _TOKEN.finditer(line):
            mark = token["mark"]
            if token["number"]:
                groups[-1][-1].append(float(token["number"]))
            elif mark in _CLOSING and len(closing) < _MAX_DEPTH:
                closing.append(_CLOSING[mark])
                groups.append([[]])
            elif closing and mark == closing[-1]:
                closing.pop()
                inner = _joined(groups.pop())
                groups[-1][-1].append(inner)
            elif mark in (";", "/", "|"):
                groups[-1].append([])
            elif mark or token["other"]:
                raise InputError(
                    f'Line {number} has "{token[0]}", which is not part of a list of anchors. Remove it, or give the '
                    "whole config with its line ends."
                )
    if closing:
        raise InputError(f"The list stops at line {first_line + len(lines) - 1} with a bracket still open.")
    _check_pairs_in_lines(lines, first_line)
    return rows_of(_joined(groups[0]))


def rows_of(items: list[Any]) -> list[list[float]]:
    """A nested list as one flat row for each of its outermost groups."""
    while len(items) == 1 and isinstance(items[0], list):
        items = items[0]
    if all(isinstance(item, list) for item in items):
        return [flatten(item) for item in items]
    return [flatten(items)]


def flatten(value: Any) -> list[Any]:
    return [each for item in value for each in flatten(item)] if isinstance(value, list) else [value]


def _joined(parts: list[list[Any]]) -> list[Any]:
    parts = [part for part in parts if part]
    return parts[0] if len(parts) == 1 else parts


def _bare(text: str) -> str:
    """Without comments, a leading name, and what NumPy, PyTorch and YAML print around numbers. Lines stay in place."""
    text = re.sub(f"{_COMMENT}|{_ARRAY_OPTIONS}", "", re.sub("\r\n?", "\n", text))
    text = re.sub(r"(?m)^[ \t]*+-[ \t]", "", text).rstrip()
    return _START.sub(lambda start: "\n" * start[0].count("\n"), text, count=1)


def _check_pairs_in_lines(lines: list[str], first_line: int) -> None:
    """An odd count in a line means a row number or a missing value, unless a comma carries the list on."""
    filled = [(number, line.strip()) for number, line in enumerate(lines, first_line) if line.strip()]
    count, has_brackets = 0, any("[" in line or "(" in line for line in lines)
    for (number, line), (_, following) in zip(filled, [*filled[1:], (0, "")], strict=False):
        in_line = len(re.findall(NUMBER, line))
        count += in_line
        goes_on = following and (line.endswith(",") or following.startswith(",")) and (has_brackets or in_line > 1)
        if (count % 2 and not goes_on) or re.search(r"\d\s*+,\s*+,\s*+\d", line):
            raise InputError(
                f"Anchors are pairs of a width and a height, but line {number} has a number without a partner."
            )


def _check_decimal_commas(lines: list[str], first_line: int) -> None:
    """In `10,5 13,2` a comma may be a decimal mark. A decimal point or a comma before a space shows that it is not."""
    text = "\n".join(lines)
    cells = re.findall(r"[\d,]++", re.sub(r'(?<="),(?=")', " ", text))
    with_comma = [cell for cell in cells if "," in cell]
    if "." in text or not with_comma:
        return
    is_unclear = bool(re.search(r",0\d", text))
    if len(cells) % 2 == 0 and all(re.fullmatch(r"\d++,\d++", cell) for cell in with_comma):
        is_unclear |= (
            len(with_comma) < len(cells)
            or bool(re.search(r"\d\"?[ ]*+[\t;x×*][ \t]*+\"?\d", text))
            or all(cell[-2] == "," for cell in cells)
            or all(len(re.findall(r"\d,\d", line)) in (0, 2) for line in lines)
        )
    if is_unclear:
        number = next(number for number, line in enumerate(lines, first_line) if "," in line)
        raise InputError(
            f"From line {number}, a comma may be a decimal mark or may separate two numbers. Write decimals with a "
            "point, and a comma and a space between anchors: 10.5,13, 16,30"
        )
