"""Which split each image belongs to."""

import re
from collections.abc import Iterable, Iterator, Sequence

from anchorviz.labels.dataset.collector import Image
from anchorviz.labels.dataset.dataset_yaml import Target
from anchorviz.labels.dataset.notes import Notes
from anchorviz.labels.dataset.sidecars import Sidecars, listed_images
from anchorviz.labels.files import paths
from anchorviz.labels.files.paths import SPLITS, ImageIndex, Key
from anchorviz.labels.files.rows import TextFile
from anchorviz.text import count_text

_IMAGE_SETS = re.compile(r"(^|/)imagesets(/|$)", re.IGNORECASE)

_List = tuple[TextFile, str, str]
"""A list of images, the folder that its paths start from, and its split."""


def in_image_sets(name: str) -> bool:
    return "imagesets" in name.lower().split("/")[-3:-1]


def assign_splits(images: Sequence[Image], sidecars: Sidecars, notes: Notes) -> list[str]:
    """The dataset YAML decides, then other lists of images, then the names of files and folders.

    A split that the YAML fills takes no other image.
    """
    image_paths = [image.path for image in images]
    folders = [paths.folder(path) for path in image_paths]
    located = sidecars.locate_yamls(set(folders))
    targets = [target for each in located for target in each.targets]
    in_yaml = {target.image_list for target in targets}
    listed = _index(_other_lists(file for file in sidecars.lists if file.name not in in_yaml)).find(image_paths)
    splits = [
        min(found, key=SPLITS.index) if found else split
        for found, split in zip(listed, _from_names(images, folders), strict=True)
    ]
    if not targets:
        return splits

    by_folder = {folder: _folder_split(folder, targets) for folder in set(folders)}
    yaml_lists = [
        (file, paths.folder(file.name), target.split)
        for file in sidecars.lists
        for target in targets
        if file.name == target.image_list
    ]
    from_yaml = [
        min([by_folder[folder], *found], key=SPLITS.index)
        for found, folder in zip(_index(yaml_lists).find(image_paths), folders, strict=True)
    ]
    filled = set(from_yaml) - {""}
    if "train" in filled:
        filled.add("trainval")
    if left_out := [
        image for image, own, other in zip(images, from_yaml, splits, strict=True) if not own and other in filled
    ]:
        leaves = f"leaves {count_text(len(left_out), 'image')} out of its splits"
        notes.add(f"{located[0].yaml.file} {leaves}, such as {left_out[0].path}.", public=f"The dataset YAML {leaves}.")
    return [own or ("" if other in filled else other) for own, other in zip(from_yaml, splits, strict=True)]


def split_lists(sidecars: Sidecars) -> list[str]:
    """Every image that a list of a split names."""
    return [paths.join(root, path) for file, root, _ in _other_lists(sidecars.lists) for path in listed_images(file)]


def _other_lists(lists: Iterable[TextFile]) -> Iterator[_List]:
    """Those that say by their name which split they are."""
    files = list(lists)
    has_main = any("/imagesets/main/" in f"/{file.name.lower()}" for file in files)
    for file in files:
        name, root = paths.stem(file.name), paths.folder(file.name)
        if in_image_sets(file.name):
            # VOC also has a list per class (`train_val.txt` is about trains), and other splits for other tasks.
            if not name.isalpha() or (has_main and not root.lower().endswith("/main")):
                continue
            root = _IMAGE_SETS.split(root)[0]
        if split := paths.split_named(name):
            yield file, root, split


def _index(lists: Iterable[_List]) -> ImageIndex[str]:
    index: ImageIndex[str] = ImageIndex()
    for file, root, split in lists:
        for path in listed_images(file):
            index.add(paths.join(root, path), split)
    return index


def _folder_split(folder: str, targets: Sequence[Target]) -> str:
    """The split of the deepest of the YAML's folders that holds this one."""
    key = paths.folder_key(folder)
    holding = [target for target in targets if target.image_list is None and _holds(target, folder, key)]
    return min(holding, key=lambda target: (-len(target.folder), SPLITS.index(target.split))).split if holding else ""


def _holds(target: Target, folder: str, key: Key) -> bool:
    if key[: len(target.folder)] != target.folder:
        return False
    if target.folder != target.root or key == target.folder:
        return True
    # The path is a bare `images`. That holds `labels/day`, but not `old/labels`.
    parts = folder.casefold().split("/")
    below = [i for i, part in enumerate(parts) if not paths.is_kind_folder(part)][len(target.folder)]
    return below > 0 and paths.is_kind_folder(parts[below - 1])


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
