"""Versions, and the clauses that choose among them (PEP 440)."""

import math
import re
from dataclasses import dataclass, field

from . import Failure

_VERSION = re.compile(
    r"""v?(?:(?P<epoch>\d+)!)?(?P<release>\d+(?:\.\d+)*)
    (?:[-_.]?(?P<phase>alpha|a|beta|b|preview|pre|rc|c)[-_.]?(?P<pre>\d*))?
    (?:-(?P<bare_post>\d+)|[-_.]?(?:post|rev|r)[-_.]?(?P<post>\d*))?
    (?:[-_.]?dev[-_.]?(?P<dev>\d*))?
    (?:\+(?P<local>[a-z0-9]+(?:[-_.][a-z0-9]+)*))?""",
    re.VERBOSE,
)
_CLAUSE = re.compile(r"(===|~=|==|!=|<=|>=|<|>)\s*(\S+)")

# The phases of a release, in their order. "a" and "b" are 1 and 2.
_ONLY_DEVELOPMENT = 0
_CANDIDATE = 3
_FINAL = 4
_NO_POST = -1


@dataclass(frozen=True, order=True)
class Version:
    # base is the epoch and the release, with no zeros at its end.
    base: tuple[int, ...]
    pre: tuple[int, int]
    post: int
    dev: float
    local: str = field(compare=False)
    written: tuple[int, ...] = field(compare=False)
    text: str = field(compare=False)

    @property
    def is_prerelease(self) -> bool:
        return self.pre[0] != _FINAL or self.dev != math.inf

    def starts_with(self, prefix: tuple[int, ...]) -> bool:
        return (self.base + (0,) * len(prefix))[: len(prefix)] == prefix


def parse_version(text: str) -> Version | None:
    match = _VERSION.fullmatch(text.strip().lower())
    if not match:
        return None
    written = (int(match["epoch"] or 0), *map(int, match["release"].split(".")))
    base = written
    while len(base) > 1 and base[-1] == 0:
        base = base[:-1]
    post_text = match["bare_post"] or match["post"]
    post = _NO_POST if post_text is None else int(post_text or 0)
    dev = math.inf if match["dev"] is None else int(match["dev"] or 0)
    if match["phase"]:
        pre = ({"a": 1, "b": 2}.get(match["phase"][0], _CANDIDATE), int(match["pre"] or 0))
    elif post == _NO_POST and dev != math.inf:
        pre = (_ONLY_DEVELOPMENT, 0)
    else:
        pre = (_FINAL, 0)
    return Version(base, pre, post, dev, match["local"] or "", written, text.strip())


class Specifier:
    """Clauses such as ">=1.2,!=1.4.*", all of which must hold."""

    def __init__(self, text: str) -> None:
        self.clauses: list[tuple[str, str, Version]] = []
        for part in filter(None, map(str.strip, text.split(","))):
            match = _CLAUSE.fullmatch(part)
            bound = parse_version(match[2].removesuffix(".*")) if match else None
            if not match or not bound:
                raise Failure(f"Invalid version specifier: {part!r}")
            self.clauses.append((match[1], match[2], bound))

    def __contains__(self, version: Version) -> bool:
        return all(_holds(version, *clause) for clause in self.clauses)

    @property
    def names_prerelease(self) -> bool:
        return any(operator != "!=" and bound.is_prerelease for operator, _, bound in self.clauses)

    @property
    def is_exact(self) -> bool:
        return any(operator in ("==", "===") and not text.endswith("*") for operator, text, _ in self.clauses)


def _holds(version: Version, operator: str, text: str, bound: Version) -> bool:
    same_release = version.base == bound.base
    match operator:
        case "===":
            return version.text.lower() == text.lower()
        case "==" if text.endswith(".*"):
            return version.starts_with(bound.written)
        case "==":
            return version == bound and bound.local in ("", version.local)
        case "!=":
            return not _holds(version, "==", text, bound)
        case "~=":
            return version >= bound and version.starts_with(bound.written[:-1])
        case "<":
            return version < bound and not (same_release and version.is_prerelease and not bound.is_prerelease)
        case ">":
            is_its_post_release = same_release and version.pre == bound.pre and bound.post == _NO_POST != version.post
            return version > bound and not is_its_post_release
        case "<=":
            return version <= bound
    return version >= bound
