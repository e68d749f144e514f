"""Files that add to a set which was given earlier."""

from anchorviz.errors import InputError
from anchorviz.labels.detect.scan import Scan
from anchorviz.labels.files import paths
from anchorviz.labels.files.sources import Source
from anchorviz.types import no_progress

_MOST_FILES = 10


def is_addition(source: Source) -> bool:
    """Whether these are a few sidecars and no labels: a size table, a dataset YAML, class names or split lists."""
    try:
        scan = Scan(_few_texts(source), None, (), no_progress)
    except InputError:
        return False
    if any(scan.tables.values()) or scan.documents:
        return False
    return any((scan.sidecars.listed_sizes, scan.sidecars.yamls, scan.sidecars.names, scan.sidecars.lists))


def _few_texts(source: Source) -> Source:
    """Ends the scan at the first sign of a whole set, which would otherwise be read twice."""
    for count, entry in enumerate(source, 1):
        if count > _MOST_FILES or paths.suffix(entry.name) not in paths.TABLE_SUFFIXES | paths.SIDECAR_SUFFIXES:
            raise InputError("These are not a few sidecars.")
        yield entry
