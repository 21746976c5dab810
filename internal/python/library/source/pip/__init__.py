"""A small pip for the embedded Python. It installs wheels that hold only Python, and builds nothing."""

import sys


class Failure(Exception):
    """What keeps a command from going on, in words for its user."""


def run() -> None:
    """Run the command line, and exit."""
    if sys.path and not sys.flags.safe_path:
        del sys.path[0]  # so that no file of the project hides a standard module
    from .command_line import main

    try:
        main(sys.argv[1:])
    except (Failure, OSError) as failure:
        sys.exit(f"ERROR: {failure}")
