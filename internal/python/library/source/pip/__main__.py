"""python3 -m pip."""

from . import run

run()
