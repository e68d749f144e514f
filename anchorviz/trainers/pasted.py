"""Anchors as people type or print them: plain pairs, with or without brackets."""

import re

from anchorviz.errors import InputError
from anchorviz.trainers.config import ModelConfig, from_nested
from anchorviz.trainers.syntax import NUMBER, without_comments


def read(text: str) -> ModelConfig:
    text = without_comments(text)
    text = re.sub(r"^tensor\(|,\s*+(?:device|dtype)=.*", "", text, flags=re.DOTALL)  # as PyTorch prints them
    text = re.sub(r"^[ \t]*+-\s", "", text, flags=re.MULTILINE)
    if re.sub(rf"{NUMBER}|[\s,;/x×()\[\]]", "", text) or not text:
        raise InputError(
            "No anchors were found here. Paste them as an export gives them, or as pairs: 10,13, 16,30, ..."
        )
    if ";" in text and re.search(r"\d,\d++\s*+;", text):
        raise InputError("With both semicolons and commas, a comma may be a decimal mark. Write 10.5,13, 16,30, ...")
    return from_nested(text if re.match(r"\[\s*\[", text) else f"[{text}]", None)
