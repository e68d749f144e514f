"""How much input is taken. Each limit is checked before the memory that it protects is spent."""

from anchorviz.errors import InputError

MAX_UPLOAD_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 4 << 30
MAX_FILES = 1_000_000
MAX_BOXES = 20_000_000


def check_files(count: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"This holds more than {MAX_FILES:,} files, which is the limit. Give a part of the set.")


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"This unpacks to more than {MAX_UNPACKED_BYTES / 2**30:g} GiB, which is the limit. "
            "Give the unpacked folder, where images do not count, or a part of the set."
        )


def check_boxes(count: int) -> None:
    if count > MAX_BOXES:
        raise InputError(f"This holds more than {MAX_BOXES:,} boxes, which is the limit. Give a part of the set.")
