"""Which split each image belongs to."""

import re
from collections.abc import Sequence

from anchorviz.labels import paths
from anchorviz.labels.collector import Image
from anchorviz.labels.paths import SPLITS, ImageIndex, Key
from anchorviz.labels.sidecars import Sidecars, listed_images

_IMAGE_SETS = re.compile(r"(^|/)imagesets(/|$)", re.IGNORECASE)


def in_image_sets(name: str) -> bool:
    return "imagesets" in name.lower().split("/")[-3:-1]


def assign_splits(images: Sequence[Image], sidecars: Sidecars) -> list[str]:
    """A list of images wins over the dataset YAML's folders, and those over the names of files and folders."""
    listed = _lists(sidecars).find([image.path for image in images])
    folders = [paths.folder(image.path) for image in images]
    by_yaml = {folder: _from_yaml(paths.folder_key(folder), sidecars) for folder in set(folders)}
    named = _from_names(images, folders)
    return [
        min(found, key=SPLITS.index) if found else by_yaml[folder] or split
        for found, folder, split in zip(listed, folders, named, strict=True)
    ]


def _lists(sidecars: Sidecars) -> ImageIndex[str]:
    index: ImageIndex[str] = ImageIndex()
    has_main = any("/imagesets/main/" in f"/{file.name.lower()}" for file in sidecars.lists)
    for file in sidecars.lists:
        name, root = paths.stem(file.name), paths.folder(file.name)
        if in_image_sets(file.name):
            # VOC also has a list per class (`train_val.txt` is about trains), and other splits for other tasks.
            if not name.isalpha() or (has_main and not root.lower().endswith("/main")):
                continue
            root = _IMAGE_SETS.split(root)[0]
        if split := _list_in_yaml(file.name, sidecars) or paths.split_named(name):
            for path in listed_images(file):
                index.add(f"{root}/{path}", split)
    return index


def _list_in_yaml(name: str, sidecars: Sidecars) -> str:
    """The split whose path in a dataset YAML ends most like this list's."""
    ending = name.casefold().split("/")[::-1]
    lengths = [
        (paths.common_length(ending, path.casefold().split("/")[::-1]), split)
        for _, split, path in sidecars.split_paths
    ]
    length, split = max(lengths, key=lambda pair: pair[0], default=(0, ""))
    return split if length else ""


def _from_yaml(key: Key, sidecars: Sidecars) -> str:
    """The split whose path matches most of this folder. YAMLs hold paths of other machines, so the end counts."""
    matches = [(0, -SPLITS.index(""))]
    for root, split, path in sidecars.split_paths:
        if paths.suffix(path) in paths.LABEL_SUFFIXES:
            continue
        wanted, base = paths.folder_key(path), paths.folder_key(root)
        below = key[paths.common_length(key, base) :]
        if not wanted and key == base:
            matches.append((1, -SPLITS.index(split)))
        for length in range(1, len(wanted) + 1):
            if any(below[i : i + length] == wanted[-length:] for i in range(len(below))):
                matches.append((length, -SPLITS.index(split)))
    return SPLITS[-max(matches)[1]]


def _from_names(images: Sequence[Image], folders: list[str]) -> list[str]:
    by_folder = {folder: paths.split_named(*folder.split("/")) for folder in set(folders)}
    by_file = {file: paths.split_named(paths.stem(file)) for file in {i.file for i in images if i.name is not None}}
    # A `train` folder beside `car` and `bus` is a class.
    unnamed = sum(not split for split in by_folder.values())
    if set(by_folder.values()) == {"train", ""} or unnamed >= max(2, len(by_folder) / 2):
        by_folder = {folder: "" if split == "train" else split for folder, split in by_folder.items()}
    splits = [
        paths.split_named(image.split) if image.split else by_file.get(image.file) or by_folder[folder]
        for image, folder in zip(images, folders, strict=True)
    ]
    if len(set(splits)) == 1 and any(paths.split_named(paths.stem(image.path)) for image in images[:20]):
        own = [paths.split_named(paths.stem(image.path)) for image in images]
        if own.count("") <= len(own) / 10:  # `train_001.txt`, `val_001.txt`
            return own
    return splits
