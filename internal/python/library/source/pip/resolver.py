"""Chooses a version of each package that some requirements lead to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.metadata import Distribution
from pathlib import Path

from _computerfs.host import HINT

from . import Failure
from .index import Finder, Link, as_url, suits_this_python
from .requirements import Requirement, parse_requirement
from .versions import Version, parse_version
from .wheels import read_wheel


@dataclass(frozen=True)
class Choice:
    version: Version
    distribution: Distribution
    # wheel is None for the version that is installed.
    wheel: Path | None
    # extras is None until its requirements have been followed.
    extras: frozenset[str] | None = None


class _Conflict(Failure):
    """The choices so far cannot be completed. Only another choice of one of the culprits could help."""

    def __init__(self, message: str, culprits: set[str]) -> None:
        super().__init__(message)
        self.culprits = culprits


# A requirement, and the package that has it, or "" for the user.
type _Need = tuple[Requirement, str]


@dataclass
class Resolver:
    finder: Finder
    installed: dict[str, Distribution]
    # upgraded has the packages of which an installed version is not preferred.
    upgraded: set[str]
    prereleases: bool
    dependencies: bool

    def resolve(self, requirements: list[Requirement]) -> dict[str, Choice]:
        return self._complete({}, [(requirement, "") for requirement in requirements])

    def _complete(self, chosen: dict[str, Choice], needs: list[_Need]) -> dict[str, Choice]:
        while needs:
            requirement, parent = needs[0]
            name = requirement.name
            if name not in chosen:
                return self._choose(name, chosen, needs)
            needs = needs[1:]
            choice = chosen[name]
            if choice.version not in requirement.specifier:
                message = f"{parent or 'The command'} needs {requirement.text}, but others need {choice.version.text}"
                raise _Conflict(message, {name, parent})
            if self.dependencies and (choice.extras is None or not requirement.extras <= choice.extras):
                extras = requirement.extras | (choice.extras or frozenset())
                chosen = {**chosen, name: replace(choice, extras=extras)}
                more = map(parse_requirement, choice.distribution.requires or ())
                needs += [(each, name) for each in more if each.applies(extras)]
        return chosen

    def _choose(self, name: str, chosen: dict[str, Choice], needs: list[_Need]) -> dict[str, Choice]:
        wanted = [requirement for requirement, _ in needs if requirement.name == name]
        culprits = {parent for requirement, parent in needs if requirement.name == name}
        reason = ""
        for choice in self._candidates(name, wanted):
            try:
                return self._complete({**chosen, name: choice}, needs)
            except _Conflict as conflict:
                if name not in conflict.culprits:
                    raise
                culprits |= conflict.culprits - {name}
                reason = reason or str(conflict)
        raise _Conflict(reason or self._explain(name, wanted), culprits)

    def _candidates(self, name: str, wanted: list[Requirement]) -> Iterator[Choice]:
        """Yield the versions that would do, the best first. Each is got only when it is reached."""

        def suits(version: Version) -> bool:
            return all(version in each.specifier for each in wanted)

        direct = [Link(as_url(each.url)) for each in wanted if each.url]
        present = None
        if name in self.installed and (version := parse_version(self.installed[name].version)) and suits(version):
            present = Choice(version, self.installed[name], None)
        if present and not direct and name not in self.upgraded:
            yield present
        offers: dict[Version, Link] = {}
        for link in direct or self.finder.links(name):
            wheel = link.wheel()
            is_usable = not link.yanked or any(each.specifier.is_exact for each in wanted)
            if wheel and wheel[0] == name and is_usable and suits(wheel[1]) and suits_this_python(link.requires_python):
                offers.setdefault(wheel[1], link)
        if not self.prereleases and not any(each.specifier.names_prerelease for each in wanted):
            offers = {version: link for version, link in offers.items() if not version.is_prerelease} or offers
        for version in sorted(offers, reverse=True):
            if present and (present.version == version or present.version > version and not direct):
                yield present
                present = None
            file = self.finder.get(offers[version], tuple(digest for each in wanted for digest in each.hashes))
            distribution = read_wheel(file)
            if suits_this_python(distribution.metadata.get("Requires-Python") or ""):
                yield Choice(version, distribution, file)
        if present and not direct:
            yield present

    def _explain(self, name: str, wanted: list[Requirement]) -> str:
        message = f"No matching distribution found for {', '.join(dict.fromkeys(each.text for each in wanted))}"
        links = [Link(as_url(each.url)) for each in wanted if each.url] or self.finder.links(name)
        if links and not any(link.wheel() for link in links):
            return f"{message}: it has no pure-Python wheel, and needs native tools or C extensions; {HINT}"
        return message
