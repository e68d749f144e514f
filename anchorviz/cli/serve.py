"""`anchorviz` and `anchorviz PATH`: serve the page."""

import argparse
import os
import socket
import sys
from collections.abc import Mapping
from pathlib import Path

from anchorviz.version import __version__

_SCRIPT = Path(__file__).parents[1] / "app" / "main.py"
_LOCAL_NAMES = ("localhost", "127.0.0.1", "[::1]")
_EVERY_INTERFACE = ("0.0.0.0", "::")


def main(argv: list[str], commands: Mapping[str, str]) -> int:
    parser = argparse.ArgumentParser(
        prog="anchorviz",
        description="Choose anchors for an object detector. Without a command, this serves the page.",
        epilog="commands, each with its own --help:\n"
        + "\n".join(f"  {name:<9} {about}" for name, about in commands.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"anchorviz {__version__}")
    parser.add_argument("path", nargs="?", type=Path, help="labels to open the page with")
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: this machine only)")
    parser.add_argument(
        "--allow-host", action="append", default=[], metavar="NAME", help="a name that visitors use; may be repeated"
    )
    args = parser.parse_args(argv)
    if args.path and not os.path.exists(args.path):
        parser.error(f"there is no file or folder at {args.path}")
    names = [*_LOCAL_NAMES, *args.allow_host]
    if args.host not in _EVERY_INTERFACE:
        names.append(f"[{args.host}]" if ":" in args.host else args.host)
    elif not args.allow_host:
        names = ["*"]  # visitors may come by any name or address
    if args.host not in (*_LOCAL_NAMES, "::1"):
        print(f"There is no login: anyone who can reach {socket.gethostname()} can use the page.", file=sys.stderr)
    options = [f"--server.address={args.host}", *(f"--server.allowedHosts={name}" for name in names)]
    if args.port is not None:
        options.append(f"--server.port={args.port}")
    _run_streamlit([*options, "--", str(args.path.resolve())] if args.path else options)
    return 0


def _run_streamlit(arguments: list[str]) -> None:
    # Imported here, so that the other commands start without Streamlit.
    from streamlit.web import cli

    from anchorviz.ui.privacy import stop_address_lookups

    stop_address_lookups()
    cli.main(["run", str(_SCRIPT), *arguments])
