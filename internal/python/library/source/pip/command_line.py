"""pip's command line, and its commands that only look at what is installed or remove it."""

import argparse
import contextlib
import io
import json
import os
import sys
from importlib.metadata import Distribution

from . import Failure, installation, wheels
from .requirements import normalize, parse_requirement

# These ask for what this pip does anyway.
_IMPLIED = ["--break-system-packages", "--disable-pip-version-check", "--no-cache-dir", "--no-color", "--no-input"]
_IMPLIED += ["--no-compile", "--no-warn-script-location", "--prefer-binary"]


def main(arguments: list[str]) -> None:
    common = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument("-q", "--quiet", action="count", help="print only errors")
    common.add_argument(*_IMPLIED, action="store_true", help=argparse.SUPPRESS)
    common.add_argument("--root-user-action", choices=["ignore"], help=argparse.SUPPRESS)
    common.add_argument("--progress-bar", choices=["off"], help=argparse.SUPPRESS)
    parser = argparse.ArgumentParser(prog="pip", description="Install pure-Python wheels.", parents=[common])
    version = f"pip (computerfs) from {os.path.dirname(__file__)} (python 3.14)"
    parser.add_argument("-V", "--version", action="version", version=version)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, summary: str, run: object) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, parents=[common])
        command.set_defaults(run=run)
        return command

    _describe_install(add("install", "install packages", installation.install))
    removal = add("uninstall", "remove packages", _uninstall)
    removal.add_argument("packages", nargs="+")
    removal.add_argument("-y", "--yes", action="store_true", help="do not ask")
    listing = add("list", "list what is installed", _list)
    listing.add_argument("--format", choices=["columns", "freeze", "json"], default="columns")
    add("freeze", "list what is installed, as requirements", _list).set_defaults(format="freeze")
    add("show", "describe installed packages", _show).add_argument("packages", nargs="+")
    options = parser.parse_args(arguments)
    with contextlib.redirect_stdout(io.StringIO() if "quiet" in options else sys.stdout):
        options.run(options)


def _describe_install(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("packages", nargs="*", metavar="REQUIREMENT | WHEEL")
    installation.add_source_options(parser)
    add("-U", "--upgrade", action="store_true", help="take the newest versions of the named packages")
    add("-I", "--force-reinstall", "--ignore-installed", action="store_true", help="install all again")
    add("-t", "--target", metavar="DIR", help="install into a directory")
    add("--user", action="store_true", help="put commands in ~/.local/bin")
    add("--no-deps", action="store_true", help="install no dependencies")
    add("--dry-run", action="store_true", help="say what would be installed")
    add("--cert", default=os.environ.get("PIP_CERT"), metavar="FILE", help="trust these certificates")


def _installed() -> dict[str, Distribution]:
    return dict(sorted(wheels.find_installed(sys.path).items()))


def _uninstall(options: argparse.Namespace) -> None:
    installed = _installed()
    for name in options.packages:
        distribution = installed.pop(parse_requirement(name).name, None)
        if not distribution:
            print(f"WARNING: Skipping {name} as it is not installed.", file=sys.stderr)
            continue
        label = f"{distribution.name}-{distribution.version}"
        if not options.yes:
            print(f"Uninstall {label} (Y/n)? ", end="", flush=True)
            if sys.stdin.readline().lower() not in ("y\n", "\n"):
                raise Failure("not confirmed: use -y")
        wheels.uninstall(distribution)
        print("Successfully uninstalled", label)


def _list(options: argparse.Namespace) -> None:
    rows = [(each.name, each.version) for each in _installed().values()]
    if options.format == "json":
        print(json.dumps([{"name": name, "version": version} for name, version in rows]))
    elif options.format == "freeze":
        for name, version in rows:
            print(f"{name}=={version}")
    elif rows:
        heading = ("Package", "Version")
        widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
        for name, version in (heading, ("-" * widths[0], "-" * widths[1]), *rows):
            print(name.ljust(widths[0]), version)


def _needs(distribution: Distribution) -> list[str]:
    return sorted({each.name for each in map(parse_requirement, distribution.requires or ()) if each.applies()})


def _show(options: argparse.Namespace) -> None:
    installed = _installed()
    names = [name for name in map(normalize, options.packages) if name in installed]
    if missing := [name for name in options.packages if normalize(name) not in installed]:
        print("WARNING: Package(s) not found:", ", ".join(missing), file=sys.stderr)
    for position, name in enumerate(names):
        if position:
            print("---")
        distribution = installed[name]
        for field in ("Name", "Version", "Summary", "Home-page", "Author", "Author-email", "License"):
            print(f"{field}: {distribution.metadata.get(field, '')}")
        print("Location:", distribution.locate_file(""))
        print("Requires:", ", ".join(_needs(distribution)))
        print("Required-by:", ", ".join(other.name for other in installed.values() if name in _needs(other)))
    if not names:
        sys.exit(1)
