"""pip install."""

import argparse
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path

from _computerfs.host import HINT

from . import Failure, wheels
from .index import Finder, Link, as_url
from .requirements import Requirement, parse_requirement
from .resolver import Resolver

_DEFAULT_INDEX = "https://pypi.org/simple"
_DEEPEST_FILE = 20


def add_source_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that a requirements file may have too."""
    add = parser.add_argument
    add("-r", "--requirement", action="append", default=[], metavar="FILE", help="install what a file lists")
    add("-e", "--editable", metavar="PATH", help="not supported, as nothing can be built")
    add("-i", "--index-url", default=os.environ.get("PIP_INDEX_URL") or _DEFAULT_INDEX, metavar="URL")
    for flag in ("--extra-index-url", "-f --find-links"):
        variable = "PIP_" + flag.split("--")[1].upper().replace("-", "_")
        add(*flag.split(), action="append", default=os.environ.get(variable, "").split(), metavar="URL")
    no_index = os.environ.get("PIP_NO_INDEX", "").lower() in ("1", "true", "yes", "on")
    add("--no-index", action="store_true", default=no_index, help="look only at --find-links")
    add("--pre", action="store_true", help="include pre-releases")
    add("--only-binary", metavar="NAMES", help="use only wheels, as is always so")


def _cannot_build(what: str) -> Failure:
    return Failure(f"{what} is not a wheel, and this pip has no build tools; {HINT}. Or add it to PYTHONPATH.")


def _parse_argument(text: str) -> Requirement:
    location, extras = text, ""
    if match := re.fullmatch(r"(.*)(\[.*\])", text):
        location, extras = match[1], match[2]
    if re.match(r"[\w.-]+(\[.*\])?\s*@", text) or not re.search(r"^\.|^[^;]*/|\.(whl|zip|tar\.gz)$", location):
        return parse_requirement(text)
    link = Link(as_url(location))
    if not link.file_name.endswith(".whl"):
        raise _cannot_build(location)
    requirement = parse_requirement(f"{link.file_name.partition('-')[0]}{extras} @ {link.url}")
    requirement.text = text
    return requirement


def _read_files(options: argparse.Namespace, base: Path, depth: int) -> list[Requirement]:
    """Return what the files of -r list, and add their options to the command's."""
    if options.editable:
        raise _cannot_build(options.editable)
    if depth > _DEEPEST_FILE:
        raise Failure("the requirements files include each other")
    parser = argparse.ArgumentParser(prog="a requirements file", add_help=False)
    add_source_options(parser)
    requirements: list[Requirement] = []
    names, options.requirement = options.requirement, []
    for file in (base / name for name in names):
        for whole_line in file.read_text(encoding="utf-8-sig").replace("\\\n", " ").splitlines():
            line = re.sub(r"(^|\s)#.*", "", whole_line).strip()
            if line.startswith("-"):
                parser.parse_args(shlex.split(line), options)
                requirements += _read_files(options, file.parent, depth + 1)
            elif line:
                text, *hashes = map(str.strip, re.split(r"\s--hash[= ]", line))
                requirements.append(_parse_argument(text))
                requirements[-1].hashes = tuple(hashes)
    return requirements


def install(options: argparse.Namespace) -> None:
    if not (options.packages or options.requirement or options.editable):
        raise Failure("You must give at least one requirement to install")
    given = [*map(_parse_argument, options.packages), *_read_files(options, Path(), 0)]
    requirements = [each for each in given if each.applies() and each.name != "pip"]
    if any(each.name == "pip" for each in given):
        print("Requirement already satisfied: pip, which is built in")
    scheme = wheels.choose_scheme(options.target, options.user)
    replaceable = wheels.find_installed([str(scheme.library)])
    installed = replaceable if options.target else wheels.find_installed(sys.path)
    with tempfile.TemporaryDirectory(prefix="pip-") as scratch:
        indexes = [] if options.no_index else [options.index_url, *options.extra_index_url]
        curl_options = ["--cacert", options.cert] if options.cert else []
        resolver = Resolver(
            Finder(indexes, options.find_links, Path(scratch), curl_options),
            installed={} if options.force_reinstall else installed,
            upgraded={each.name for each in requirements if options.upgrade},
            prereleases=options.pre,
            dependencies=not options.no_deps,
        )
        done = []
        for name, choice in sorted(resolver.resolve(requirements).items()):
            if not choice.wheel:
                place = choice.distribution.locate_file("")
                print(f"Requirement already satisfied: {name} in {place} ({choice.version.text})")
                continue
            done.append(f"{choice.distribution.name}-{choice.version.text}")
            if not options.dry_run:
                if name in replaceable:
                    wheels.uninstall(replaceable[name])
                wheels.install(choice.wheel, choice.distribution, scheme)
    if done:
        print("Would install" if options.dry_run else "Successfully installed", *done)
