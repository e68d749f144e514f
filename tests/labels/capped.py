"""Read labels in a process of its own, which may take 1 GiB more than it starts with."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from anchorviz.errors import InputError
from anchorviz.labels import read_labels


def refusal_under_a_cap(path):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])  # the imports take longer than most refusals
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_refusal, path).result()


def _refusal(path):
    import resource

    status = Path("/proc/self/status").read_text().splitlines()
    held = next(int(line.split()[1]) for line in status if line.startswith("VmData")) << 10
    resource.setrlimit(resource.RLIMIT_DATA, (held + (1 << 30),) * 2)
    try:
        read_labels(path)
    except InputError as error:
        return str(error)
    return "The labels were read."
