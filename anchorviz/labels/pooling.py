"""Sets that would be counted twice, or mixed with another. Each gets a question that `exclude` answers."""

import re
from collections import defaultdict
from collections.abc import Sequence

from anchorviz.errors import InputError
from anchorviz.labels import paths

_LABEL_FOLDER = re.compile("label|annotation|dota-v", re.IGNORECASE)


def check_one_version(files: Sequence[str]) -> None:
    """`labels/a.txt` and `labels_old/a.txt` are likely one image, unlike `train/a.txt` and `val/a.txt`."""
    places = {}
    for folder in set(map(paths.folder, files)):
        parts = folder.split("/")
        if marked := [i for i, part in enumerate(parts) if _LABEL_FOLDER.match(part)]:
            places[folder] = parts[marked[-1]], (*parts[: marked[0]], paths.split_named(*parts[marked[0] :]))
    if len({version for version, _ in places.values()}) < 2:
        return
    namesakes: dict[object, dict[str, str]] = defaultdict(dict)
    for file in files:
        if (place := places.get(paths.folder(file))) is not None:
            namesakes[place[1], paths.stem(file)][place[0]] = file
    repeated = [copies for copies in namesakes.values() if len(copies) > 1]
    if versions := sorted({version for copies in repeated for version in copies}):
        raise InputError(
            f"The folders {', '.join(versions)} hold label files of the same names, so images may count twice.",
            argument="exclude",
            hint=f"Name those to leave out, such as exclude={versions[1:]}, or give exclude=[] to read them all.",
            options=versions,
            preview=list(repeated[0].values()),
        )
