import argparse
import logging
import os

from edge.app import App
from edge.cli.flags import add_setting_flags, settings_from


def configure(parser: argparse.ArgumentParser) -> None:
    add_setting_flags(parser)


def run(args: argparse.Namespace) -> int:
    stamp = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "
    logging.basicConfig(format=stamp + "%(levelname)s %(message)s")
    return App(lambda: settings_from(args)).run()
