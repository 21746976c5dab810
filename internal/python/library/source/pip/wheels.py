"""Reads, installs and removes wheels (PEP 427)."""

import base64
import csv
import hashlib
import os
import shlex
import site
import sys
import zipfile
from dataclasses import dataclass
from importlib.metadata import Distribution, PathDistribution, distributions
from pathlib import Path

from . import Failure
from .requirements import normalize

_SCRIPT = """\
import sys
from {module} import {head}
if __name__ == "__main__":
    sys.exit({function}())
"""


@dataclass
class Scheme:
    """Where the parts of a wheel go."""

    library: Path
    scripts: Path
    data: Path

    def base_of(self, kind: str) -> Path:
        others = {"scripts": self.scripts, "data": self.data, "headers": self.data / "include"}
        return others.get(kind, self.library)


def choose_scheme(target: str | None, user: bool) -> Scheme:
    if target:
        root = Path(target).absolute()
        return Scheme(root, root / "bin", root)
    if sys.prefix != sys.base_prefix:
        return Scheme(Path(site.getsitepackages()[0]), Path(sys.prefix, "bin"), Path(sys.prefix))
    # The system's directory is read-only. Commands still go where PATH finds them.
    base = Path(site.getuserbase())
    return Scheme(Path(site.getusersitepackages()), base / "bin" if user else Path("/usr/local/bin"), base)


def find_installed(directories: list[str]) -> dict[str, Distribution]:
    found: dict[str, Distribution] = {}
    for distribution in distributions(path=directories):
        if name := distribution.metadata.get("Name"):
            found.setdefault(normalize(name), distribution)
    return found


def _description_in(archive: zipfile.ZipFile) -> str:
    for name in archive.namelist():
        directory, _, rest = name.partition("/")
        if directory.endswith(".dist-info") and rest == "METADATA":
            return directory
    raise zipfile.BadZipFile("it has no METADATA")


def read_wheel(file: Path) -> Distribution:
    """Check a wheel whole, before anything is installed, and return its description."""
    try:
        with zipfile.ZipFile(file) as archive:
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
            for name in archive.namelist():
                if name.startswith("/") or ".." in name.split("/"):
                    raise zipfile.BadZipFile(f"{name} is outside it")
            return PathDistribution(zipfile.Path(file, _description_in(archive) + "/"))
    except zipfile.BadZipFile as error:
        raise Failure(f"Wheel {file.name} is invalid: {error}") from error


def _first_line() -> bytes:
    if " " not in sys.executable:
        return os.fsencode(f"#!{sys.executable}\n")
    # To sh this is a command, and to Python a string.
    return os.fsencode(f"#!/bin/sh\n'''exec' {shlex.quote(sys.executable)} \"$0\" \"$@\"\n' '''\n")


def install(file: Path, distribution: Distribution, scheme: Scheme) -> None:
    record: list[tuple[str, str, int | str]] = []

    def write(path: Path, content: bytes, executable: bool = False) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_bytes(content)
        if executable:
            path.chmod(0o755)
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        record.append((os.path.relpath(path, scheme.library), f"sha256={digest}", len(content)))

    with zipfile.ZipFile(file) as archive:
        description = _description_in(archive)
        # The description goes last, so that a package which was cut short does not count as installed.
        for member in sorted(archive.infolist(), key=lambda each: each.filename.startswith(description)):
            if member.is_dir() or member.filename == f"{description}/RECORD":
                continue
            parts = member.filename.split("/")
            kind = "purelib"
            if parts[0].endswith(".data") and len(parts) > 2:
                kind, parts = parts[1], parts[2:]
            content = archive.read(member)
            if kind == "scripts" and content.startswith(b"#!python"):
                content = _first_line() + content.partition(b"\n")[2]
            is_program = kind == "scripts" or member.external_attr >> 16 & 0o111 != 0
            write(scheme.base_of(kind).joinpath(*parts), content, is_program)
    for entry in distribution.entry_points:
        if entry.group in ("console_scripts", "gui_scripts"):
            text = _SCRIPT.format(module=entry.module, head=entry.attr.partition(".")[0], function=entry.attr)
            write(scheme.scripts / os.path.basename(entry.name), _first_line() + text.encode(), executable=True)
    write(scheme.library / description / "INSTALLER", b"pip\n")
    with (scheme.library / description / "RECORD").open("w", newline="") as output:
        csv.writer(output).writerows([*record, (f"{description}/RECORD", "", "")])


def uninstall(distribution: Distribution) -> None:
    if distribution.files is None:
        raise Failure(f"Cannot uninstall {distribution.name}: it has no RECORD of its files")
    library = Path(os.path.abspath(str(distribution.locate_file(""))))
    directories: set[Path] = set()
    for listed in distribution.files:
        file = Path(os.path.normpath(library / listed))
        file.unlink(missing_ok=True)
        if file.suffix == ".py":
            for bytecode in file.parent.glob(f"__pycache__/{file.stem}.*.pyc"):
                bytecode.unlink()
        directories.update(file.parents, [file.parent / "__pycache__"])
    for directory in sorted(directories, reverse=True):
        if library in directory.parents and directory.is_dir() and not any(directory.iterdir()):
            directory.rmdir()
