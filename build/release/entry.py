"""The binary's first script: it looks after the unpack folder, then runs the command line.

The bootloader unpacks into a new folder at each start and removes it at exit, but cannot after
SIGKILL. A supervisor that kept killing and restarting us would fill the memory or the card.
"""

import fcntl
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from edge.cli import main

# Written once the folder is locked: a marked folder that nobody locks is abandoned.
MARK = "telnet-trans.started"


def hold(folder: Path) -> None:
    """Locks the folder until exit, which also keeps systemd-tmpfiles from ageing its files out."""
    fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_SH)


def remove_if_abandoned(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if os.fstat(descriptor).st_uid == os.geteuid() and (folder / MARK).exists():
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder)
    finally:
        os.close(descriptor)


def look_after(folder: Path) -> None:
    hold(folder)
    if (folder / MARK).exists():
        return  # a worker, in its server's folder
    (folder / MARK).touch()
    for other in folder.parent.glob("_MEI*"):
        with suppress(OSError):
            remove_if_abandoned(other)


if __name__ == "__main__":
    # Housekeeping must never stop a start, on a file system without locks for one.
    with suppress(OSError):
        look_after(Path(__file__).parent)
    sys.exit(main())
