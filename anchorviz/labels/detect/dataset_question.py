"""Asks which dataset to read if a source has several. The user answers with `exclude`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from textwrap import shorten
from typing import NamedTuple

from anchorviz.errors import InputError
from anchorviz.labels.dataset.collector import Collector
from anchorviz.labels.dataset.parts import Part
from anchorviz.labels.dataset.sidecars import Sidecars
from anchorviz.labels.detect.exclude import AND
from anchorviz.labels.files import paths
from anchorviz.text import count_text, listed

_MAX_LISTED = 50
_MAX_NAME_LENGTH = 100


class Dataset(NamedTuple):
    name: str
    """The name to give in `exclude`."""
    parts: tuple[Part, ...]

    def __str__(self) -> str:
        classes = list(dict.fromkeys(name for part in self.parts for name in part.classes))
        splits = list(dict.fromkeys(name for part in self.parts for name in part.splits if name))
        facts = [
            count_text(sum(part.boxes for part in self.parts), "box", "boxes"),
            f"classes: {listed(classes)}" if classes else "",
            f"splits: {listed(splits)}" if splits else "",
        ]
        return f"{self.name}: {'; '.join(filter(None, facts))}"


class DatasetQuestion(InputError):
    """Asks which dataset to read. `options` lists their names, and `preview` describes them."""

    datasets: tuple[Dataset, ...] = ()
    """Empty if the choice is between dataset YAMLs."""
    excluded: tuple[str, ...] = ()
    """The names that were already excluded."""

    def only(self, option: str) -> tuple[str, ...]:
        """The `exclude` that reads this option alone."""
        return (*self.excluded, *(other for other in self.options if other != option))

    @property
    def all(self) -> tuple[str, ...]:
        """The `exclude` that reads all the options together."""
        return (*self.excluded, "")


def about_datasets(groups: Sequence[Sequence[Part]], have_copies: bool, excluded: Collection[str]) -> DatasetQuestion:
    datasets = sorted(Dataset(name, tuple(parts)) for name, parts in zip(_names(groups), groups, strict=True))
    names = [dataset.name for dataset in datasets]
    shown = listed([shorten(name, _MAX_NAME_LENGTH, placeholder=" ...") if AND in name else name for name in names])
    if have_copies:
        problem = f"Some images are in more than one of {shown}, so they would count twice."
    else:
        problem = f"{shown} look like different datasets."
    question = _question(problem, names, list(map(str, datasets[:_MAX_LISTED])), excluded)
    question.datasets = tuple(datasets)
    return question


def about_yamls(sidecars: Sidecars, rows: Collector, excluded: Collection[str]) -> DatasetQuestion | None:
    """The question to ask if two YAMLs match the same folders equally well but list different training images."""
    by_root = defaultdict(list)
    for each in sidecars.yamls_for(rows.images):
        by_root[each.root].append(each)
    for rivals in by_root.values():
        if any(each.training != rivals[0].training for each in rivals):
            uses = Counter(file.rpartition("/")[2] for file in sidecars.yamls)
            files = sorted(each.yaml.file for each in rivals)
            names = [file if "/" in file or uses[file] == 1 else f"./{file}" for file in files]
            return _question(f"{listed(files)} name different training images.", names, files, excluded)
    return None


def _question(problem: str, options: list[str], preview: list[str], excluded: Collection[str]) -> DatasetQuestion:
    one, together = [*excluded, *options[1:4]], [*excluded, ""] if excluded else []
    hint = f"Name those to leave out, such as exclude={one}, or give exclude={together} to read them all."
    question = DatasetQuestion(problem, argument="exclude", hint=hint, options=options, preview=preview)
    question.excluded = tuple(excluded)
    return question


def _names(groups: Sequence[Sequence[Part]]) -> list[str]:
    """For each dataset, a name that `exclude` matches with all of its parts and with no other part."""
    by_name: dict[str, set[int]] = defaultdict(set)
    by_path: dict[str, set[int]] = defaultdict(set)
    for i, parts in enumerate(groups):
        for part in parts:
            for path in paths.upwards(part.path):
                by_path[path].add(i)
                by_name[path.rpartition("/")[2]].add(i)

    def is_own_name(name: str) -> bool:
        # Another dataset may keep its images in a `train` folder.
        is_only_a_split = paths.split_named(name) and not paths.family(name) and not paths.suffix(name)
        return bool(name) and len(by_name[name]) == 1 and not is_only_a_split

    def own_path(part: Part) -> str:
        """The highest folder or file that holds the part and no other dataset."""
        own = [path for path in paths.upwards(part.path) if len(by_path[path]) == 1]
        if not own:
            return part.exclude
        if "/" in own[-1] or is_own_name(own[-1]):
            return own[-1]
        return part.exclude if own[-1] in part.files else f"{own[-1]}/"

    def name_of(parts: Sequence[Part]) -> str:
        in_all = set.intersection(*(set(part.path.split("/")) for part in parts))
        if len(parts) > 1:  # `_annotations.csv` in each split says nothing about the dataset
            in_all -= {file.rpartition("/")[2] for file in parts[0].files[:1]}
        own_names = [name for name in parts[0].path.split("/") if name in in_all and is_own_name(name)]
        return own_names[0] if own_names else AND.join(dict.fromkeys(map(own_path, parts)))

    return list(map(name_of, groups))
