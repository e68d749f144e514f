"""What the server does not print."""

import logging

from starlette.requests import ClientDisconnect


def hide_cancelled_uploads() -> None:
    """Streamlit lets a cancelled upload reach the web server as an exception, which prints a traceback."""
    logging.getLogger("uvicorn.error").addFilter(_is_not_a_cancelled_upload)


def _is_not_a_cancelled_upload(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], ClientDisconnect))
