"""`anchorviz learn`: anchors for a set of labels, without the page."""

import argparse
import sys
from pathlib import Path

from anchorviz.analysis.analyze import run_analysis
from anchorviz.analysis.result import Analysis
from anchorviz.analysis.settings.resolver import resolve
from anchorviz.cli import flags, terminal
from anchorviz.errors import InputError
from anchorviz.report.exports import EXPORTS, export
from anchorviz.report.handover import handover_notes, patch_config
from anchorviz.trainers import find_trainer, read_config, trainers

_PATCHED = "patched"
_BY_SUFFIX = {".csv": "csv", ".json": "json", ".h": "c", ".html": "html"}


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv)
    if args.output and args.output.exists() and not args.force:
        raise InputError(f"{args.output} exists. Give --force to replace it, or another --output.")
    settings = resolve(flags.options(args) | {"current": args.config and read_config(args.config)})
    if args.export == _PATCHED and not settings.config.trainer:
        raise InputError(f"--export {_PATCHED} needs --config, with a model YAML or a Darknet cfg.")
    with terminal.progress_line() as progress:
        labels = flags.labels(args, progress)
        result = run_analysis(labels, settings.changed(**flags.names(args, labels)), progress)

    name = args.export or _export_for(args.output, result)
    dataset = args.path.resolve().name
    content = patch_config(result) if name == _PATCHED else export(result, name, dataset=dataset).encode()
    summary = _summary(result, name)
    if args.output:
        _write(args.output, content)
        terminal.say([*summary, "", f"Wrote {args.output}."], sys.stdout)
        return 0
    terminal.say([*summary, ""], sys.stderr if args.export else sys.stdout)
    sys.stdout.flush()
    sys.stdout.buffer.write(content)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="anchorviz learn",
        usage="%(prog)s PATH [options]",
        description="Learn anchors, and print the verdict, the figures and the text to paste.",
    )
    parser.add_argument("--config", type=Path, metavar="FILE", help="your model config, or any file with your anchors")
    parser.add_argument(
        "--export",
        choices=[*EXPORTS, _PATCHED],
        metavar="NAME",
        help=f"print this and nothing else: {', '.join(EXPORTS)}; or {_PATCHED}, your config with the anchors in it",
    )
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help="write the export to a file; without --export, the one that its ending names, your patched config, or the "
        "trainer's text",
    )
    parser.add_argument("--force", action="store_true", help="let --output replace a file, even your config")
    flags.add_settings(parser)
    flags.add_labels(parser)
    return parser


def _export_for(output: Path | None, result: Analysis) -> str:
    if output and output.suffix.lower() in _BY_SUFFIX:
        return _BY_SUFFIX[output.suffix.lower()]
    return _PATCHED if output and result.settings.config.trainer else result.model.trainer.name


def _summary(result: Analysis, export_name: str) -> list[str]:
    figures = [
        [measure.name, *(measure.text(which.measures[measure]) for which in result.assessments.values())]
        for measure in result.learned.measures
    ]
    lines = [
        *terminal.what_was_read(result.labels, result.settings, result.boxes),
        "",
        result.reason,
        f"Next: {result.next_step}",
        *(f"Caution: {caution}" for caution in result.cautions),
        *([result.guard.sentence] if result.guard and result.guard.protected else []),
        "",
        *terminal.table([["", *result.assessments], *figures]),
        "",
    ]
    if export_name not in (trainer.name for trainer in trainers()):
        return [*lines, *handover_notes(result)]
    trainer = find_trainer(export_name, result.model)
    return [*lines, *handover_notes(result, trainer), trainer.advice]


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
