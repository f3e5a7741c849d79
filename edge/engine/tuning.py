"""How the worker is started. Safe to import in the server."""

import os


def worker_environment() -> dict[str, str]:
    """Variables to add for the worker. Those that the operator has set are left out."""
    wanted = {"OMP_WAIT_POLICY": "PASSIVE"}
    return {name: value for name, value in wanted.items() if name not in os.environ}


def choose_threads(setting: int) -> int:
    """The threads for one inference; a setting of 0 asks for the least CPU time."""
    return setting or 1
