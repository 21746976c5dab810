"""The two halves of a start from an image of the memory. start.go and prepare.go call them."""

import io
import os
import site
import sys


def prepare() -> None:
    """Do what every start would. Nothing that is made here may be keyed by a tuple or a set of strings."""
    __import__("linecache")  # for -c


def resume(unbuffered: bool) -> None:
    """Do what depends on the script: its variables, its streams and its directories."""
    os.reload_environ()
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        stream = _open_stream(descriptor, name, unbuffered)
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    if search := os.environ.get("PYTHONPATH"):
        sys.path[:0] = [os.path.abspath(entry) for entry in search.split(":")]
    site.main()


def _open_stream(descriptor: int, name: str, unbuffered: bool) -> io.TextIOWrapper:
    mode = "w" if descriptor else "r"
    raw = io.FileIO(descriptor, mode, closefd=False)
    raw.name = f"<{name}>"
    binary: io.FileIO | io.BufferedReader | io.BufferedWriter = raw
    if mode == "r":
        binary = io.BufferedReader(raw)
    elif not unbuffered:
        binary = io.BufferedWriter(raw)
    stream = io.TextIOWrapper(
        binary,
        encoding="utf-8",
        errors="backslashreplace" if name == "stderr" else "surrogateescape",
        newline="\n",
        line_buffering=name == "stderr" and not unbuffered,
        write_through=unbuffered,
    )
    vars(stream)["mode"] = mode
    return stream
