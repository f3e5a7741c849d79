"""`telnet-trans classifier`: makes a content classifier from labelled examples."""

import argparse
import contextlib
import importlib
import sys
from dataclasses import fields
from pathlib import Path

from edge.cli.flags import add_setting_flags, settings_from
from edge.errors import UserError

DEFAULT_LAYERS = 4  # of MiniLM's 12; CPU time is in proportion


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("examples", metavar="FILE", type=Path, help="CSV or TSV with a text and a label column")
    add("--name", dest="pack", metavar="NAME", default="content", help="default: content")
    add("--text-column", metavar="TITLE", default="", help="if it is not called text")
    add("--label-column", metavar="TITLE", default="", help="if it is not called label")
    add("--encoding", metavar="E", default="", help="of files that are not Unicode, such as big5")
    for flag, metavar, kind, text in (
        ("--ordinary", "FILE", Path, "everyday traffic that must pass, a line each"),
        ("--harmless", "LABEL", str, "the label of text that may pass, if it is not safe or 0"),
        ("--rename", "LABEL=NAME", _renaming, "what an error calls a label, like 1=offensive"),
    ):
        repeatable = f"{text} (may be repeated)"
        add(flag, metavar=metavar, type=kind, action="append", default=[], help=repeatable)
    add(
        "--false-alarms",
        metavar="PERCENT",
        type=_share,
        default="1",
        help="the most harmless text that the threshold may refuse (default: 1)",
    )
    add(
        "--layers",
        metavar="N",
        type=int,
        default=DEFAULT_LAYERS,
        help="encoder layers to keep (default: %(default)s)",
    )
    add("--encoder", metavar="FOLDER", type=Path, help="default: fetch multilingual MiniLM")
    add_setting_flags(parser, "models")


def run(args: argparse.Namespace) -> int:
    try:  # by name, so that freezing the binary does not follow it
        maker = importlib.import_module("edge.workshop.classifier.make")
    except ImportError as error:
        raise UserError(
            f"This build runs classifiers but cannot make them: it lacks {error.name}. Use the "
            "telnet-trans Python package, then `models export` there and `models install` here."
        ) from error
    models = settings_from(args).models
    given = vars(args) | {"rename": dict(args.rename)}
    task = maker.Task(**{field.name: given[field.name] for field in fields(maker.Task)})
    pack, report = maker.make_classifier(models, task, lambda step: print(step, file=sys.stderr))
    name = pack.manifest.name
    print(f"{report}\n\n{name} {pack.manifest.version} is active. Serve with: --classifier {name}")
    return 0


def _renaming(text: str) -> tuple[str, str]:
    label, _, name = (part.strip() for part in text.partition("="))
    if not label or not name or not name.isprintable():
        raise argparse.ArgumentTypeError("write LABEL=NAME, like 1=offensive")
    return label, name


def _share(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= (percent := float(text.removesuffix("%"))) <= 50:
            return percent / 100
    raise argparse.ArgumentTypeError("give a percentage from 0 to 50")
