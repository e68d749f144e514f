"""Download buttons. A file is made on the click, and its name says which set and settings it is for."""

import weakref
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from anchorviz.analysis.result import Analysis
from anchorviz.errors import InputError
from anchorviz.labels import Labels
from anchorviz.report.exports import export
from anchorviz.report.trainer_export import patch_config
from anchorviz.ui.session import Session

T = TypeVar("T")
Content = str | bytes

STALE = "The settings have changed. Learn the anchors again, or undo the changes."


def button(label: str, data: Content | Callable[[], Content], name: str, **options: Any) -> None:
    st.download_button(
        label, data, name, "application/octet-stream", on_click="ignore", icon=":material/download:", **options
    )


def of_result(
    session: Session, label: str, make: Callable[[Analysis], Content], ending: str, start: str = "", **options: Any
) -> None:
    """Off while the result is for other settings than the sidebar's."""
    assert session.result is not None
    name = f"{start}{session.file_stem}{ending}"
    if session.is_stale:
        options |= {"disabled": True, "help": STALE}
    button(label, _deferred(make, session.result), name, **options)


def of_labels(session: Session, label: str, make: Callable[[Labels], Content], ending: str) -> None:
    assert session.labels is not None
    button(label, _deferred(make, session.labels), f"{session.source.slug}{ending}")


def exported(session: Session, label: str, name: str, ending: str, **options: Any) -> None:
    dataset = session.source.title
    of_result(session, label, lambda result: export(result, name, dataset=dataset), ending, **options)


def for_trainer(session: Session, result: Analysis, **options: Any) -> None:
    trainer = result.model.trainer.export
    exported(session, trainer.title, trainer.name, f"-{trainer.file_name}", **options)


def patched(session: Session, result: Analysis) -> bytes | str | None:
    """The user's config patched, or why it cannot be; None if there is none."""

    def make() -> bytes | str:
        try:
            return patch_config(result)
        except InputError as error:
            return str(error)

    return session.memo("patched", make) if result.settings.config.file else None


def patched_config(session: Session, result: Analysis, **options: Any) -> None:
    assert result.settings.config.file
    suffix = result.settings.config.file.suffix
    stem = session.config.file_name.rpartition(".")[0]
    start = f"patched-{stem}-" if stem else "patched-"
    of_result(session, "Patched config", patch_config, f".{suffix}", start, **options)


def _deferred(make: Callable[[T], Content], subject: T) -> Callable[[], Content]:
    """Streamlit keeps a waiting button after its visitor has left, so the button must not keep the subject alive."""
    reference = weakref.ref(subject)

    def content() -> Content:
        alive = reference()
        if alive is None:
            raise LookupError("The page has moved on since this button was drawn.")
        return make(alive)

    return content
