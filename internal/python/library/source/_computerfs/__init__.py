"""Gives CPython what emscripten's C library lacks, by requests to the embedded shell.

What adapt imports is loaded at every start, before os is. So it uses only built-in modules.
"""

import sys


def adapt() -> None:
    """Change the built-in modules. This runs once, as the interpreter starts."""
    from . import clocks, errors, files, missing, processes

    # The shell is a Linux to its scripts. Under its own name, libraries would look for a browser.
    vars(sys)["platform"] = "linux"
    errors.adapt()
    clocks.adapt()
    files.adapt()
    processes.adapt()
    missing.adapt()
