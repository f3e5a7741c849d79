import argparse
from pathlib import Path

from edge.cli.flags import add_setting_flags, settings_from
from edge.service.keys import write_new_key

DEFAULT_FILE = Path("telnet-trans.key")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, help=f"default: the key-file setting, or {DEFAULT_FILE}"
    )
    add_setting_flags(parser, "key_file")


def run(args: argparse.Namespace) -> int:
    path = args.file or settings_from(args).key_file or DEFAULT_FILE
    write_new_key(path)
    print(f"Wrote a key to {path}. Serve with --key-file {path}.")
    return 0
