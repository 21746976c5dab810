"""Finds wheels in directories and in indexes (PEP 503), and gets them with the shell's curl."""

import hashlib
import os
import re
import subprocess
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from . import Failure
from .requirements import PYTHON_VERSION, normalize
from .versions import Specifier, Version, parse_version

_WHEEL = re.compile(r"(?P<name>[^-]+)-(?P<version>[^-]+)(?:-\d[^-]*)?-(?P<python>[^-]+)-(?P<native>[^-]+-[^-]+)\.whl")
_PYTHON_TAGS = {"py3", "cp314", *(f"py3{minor}" for minor in range(15))}
_HTTP_ERROR = 22


@dataclass(frozen=True)
class Link:
    """A file that an index or a directory offers."""

    url: str
    requires_python: str = ""
    yanked: bool = False

    @property
    def file_name(self) -> str:
        return os.path.basename(unquote(urlsplit(self.url).path))

    def wheel(self) -> tuple[str, Version] | None:
        """Return its package and version, if it is a wheel that has no native code."""
        match = _WHEEL.fullmatch(self.file_name)
        if not match or match["native"] != "none-any" or _PYTHON_TAGS.isdisjoint(match["python"].split(".")):
            return None
        version = parse_version(match["version"])
        return (normalize(match["name"]), version) if version else None


def suits_this_python(requires_python: str) -> bool:
    version = parse_version(PYTHON_VERSION)
    try:
        return version is not None and version in Specifier(requires_python)
    except Failure:
        return True  # as pip has it: many old packages wrote this wrongly


def as_url(location: str) -> str:
    return location if "://" in location else Path(location).absolute().as_uri()


class _Page(HTMLParser):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.url = url
        self.links: list[Link] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        found = dict(attrs)
        target = urljoin(self.url, found.get("href") or "")
        if tag == "base":
            self.url = target
        if tag == "a":
            self.links.append(Link(target, found.get("data-requires-python") or "", "data-yanked" in found))


class Finder:
    def __init__(self, indexes: list[str], places: list[str], scratch: Path, curl_options: list[str]) -> None:
        self._indexes = [as_url(index).rstrip("/") for index in indexes]
        self._scratch = scratch
        self._curl_options = curl_options
        self._loose = [link for place in places for link in self._list(as_url(place))]
        self._known: dict[str, list[Link]] = {}

    def links(self, name: str) -> list[Link]:
        """Return all of a package's files, of whatever kind."""
        if name not in self._known:
            own = re.compile(re.escape(name) + r"-\d")
            self._known[name] = [link for link in self._loose if own.match(normalize(link.file_name))]
            for index in self._indexes:
                self._known[name] += self._list(f"{index}/{name}/")
        return self._known[name]

    def get(self, link: Link, hashes: tuple[str, ...]) -> Path:
        """Return a wheel's file. It must have the index's hash, and one of the requirement's."""
        url, fragment = urldefrag(link.url)
        file = _local(url)
        if not file:
            file = self._scratch / link.file_name
            if not file.exists() and not self._download(url, file):
                raise Failure(f"{link.file_name} is not on {urlsplit(url).hostname}")
        listed = fragment.partition("&")[0].replace("=", ":")
        for choices in ((listed,) if listed.partition(":")[0] in hashlib.algorithms_available else (), hashes):
            if choices and not any(_has_hash(file, choice) for choice in choices):
                raise Failure(f"{link.file_name} does not have the expected hash, {' or '.join(choices)}")
        return file

    def _list(self, url: str) -> list[Link]:
        file = _local(url)
        if file and (file / "index.html").is_file():
            file /= "index.html"
            url = file.as_uri()
        if file and not file.is_file():
            return [Link(each.as_uri()) for each in file.glob("*")]
        if not file:
            file = self._scratch / "page"
            url = self._download(url, file)
        page = _Page(url)
        if url:
            page.feed(file.read_text(errors="replace"))
        return page.links

    def _download(self, url: str, file: Path) -> str:
        """Return the address that answered, or "" if there is no such file."""
        command = ["/usr/bin/curl", "-fsSL", "--compressed", "-w", "%{http_code} %{url_effective}", "-o", str(file)]
        command += ["-H", "Accept: text/html, */*;q=0.1", *self._curl_options, "--url", url]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        status, _, final = done.stdout.partition(" ")
        if done.returncode == _HTTP_ERROR and status == "404":
            return ""
        if done.returncode:
            raise Failure(f"cannot get a file from {urlsplit(url).hostname}: {done.stderr.strip()}")
        return final


def _local(url: str) -> Path | None:
    return Path(unquote(urlsplit(url).path)) if url.startswith("file:") else None


def _has_hash(file: Path, expected: str) -> bool:
    algorithm, _, digest = expected.partition(":")
    if algorithm not in hashlib.algorithms_available:
        raise Failure(f"Unknown hash algorithm: {algorithm}")
    with file.open("rb") as content:
        return hashlib.file_digest(content, algorithm).hexdigest() == digest.lower()
