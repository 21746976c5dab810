"""Requirements, and the markers that say where they apply (PEP 508)."""

import ast
import os
import re
import sys
from dataclasses import dataclass

from . import Failure
from .versions import Specifier, parse_version

_REQUIREMENT = re.compile(
    r"""(?P<name>[A-Za-z0-9][A-Za-z0-9._-]*)\s*(?:\[(?P<extras>[^\]]*)\])?\s*
    (?:@\s*(?P<url>\S+)|\(?(?P<specifier>(?:[<>=!~][^;()]*)?)\)?)\s*(?:;(?P<marker>.*))?""",
    re.VERBOSE,
)

PYTHON_VERSION = sys.version.split()[0]

_VARIABLES = {
    "implementation_name": "cpython",
    "implementation_version": PYTHON_VERSION,
    "os_name": os.name,
    "platform_machine": os.uname().machine,
    "platform_python_implementation": "CPython",
    "platform_release": os.uname().release,
    "platform_system": os.uname().sysname,
    "platform_version": os.uname().version,
    "python_full_version": PYTHON_VERSION,
    "python_version": PYTHON_VERSION.rpartition(".")[0],
    "sys_platform": sys.platform,
}

# A marker is Python's syntax but for two operators, for which Python's own stand in.
_STAND_INS = {"===": " is ", "~=": " is not "}
_OPERATORS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "===",
    ast.IsNot: "~=",
    ast.In: "in",
    ast.NotIn: "not in",
}


def normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


@dataclass
class Requirement:
    text: str
    name: str
    extras: frozenset[str]
    specifier: Specifier
    # url is a wheel's address or path, where the requirement names one.
    url: str
    marker: str
    hashes: tuple[str, ...] = ()

    def applies(self, extras: frozenset[str] = frozenset()) -> bool:
        """Report whether it applies here, to a package that is installed with some extras."""
        if not self.marker:
            return True
        source = re.sub("===|~=", lambda match: _STAND_INS[match[0]], self.marker)
        try:
            tree = ast.parse(source, mode="eval").body
            return any(_evaluate(tree, {**_VARIABLES, "extra": extra}) for extra in ("", *extras))
        except (SyntaxError, KeyError, ValueError) as error:
            raise Failure(f"Invalid marker: {self.marker!r}") from error


def parse_requirement(text: str) -> Requirement:
    match = _REQUIREMENT.fullmatch(text.strip())
    if not match:
        raise Failure(f"Invalid requirement: {text!r}")
    return Requirement(
        text=text.partition(";")[0].strip(),
        name=normalize(match["name"]),
        extras=frozenset(filter(None, map(normalize, (match["extras"] or "").split(",")))),
        specifier=Specifier(match["specifier"] or ""),
        url=match["url"] or "",
        marker=(match["marker"] or "").strip(),
    )


def _evaluate(node: ast.expr, variables: dict[str, str]) -> bool:
    match node:
        case ast.BoolOp(ast.And(), parts):
            return all(_evaluate(part, variables) for part in parts)
        case ast.BoolOp(ast.Or(), parts):
            return any(_evaluate(part, variables) for part in parts)
        case ast.Compare(left, [operator], [right]):
            values = [_value(side, variables) for side in (left, right)]
            if any(isinstance(side, ast.Name) and side.id == "extra" for side in (left, right)):
                values = [normalize(value) for value in values]
            return _compare(values[0], _OPERATORS[type(operator)], values[1])
    raise ValueError(node)


def _value(node: ast.expr, variables: dict[str, str]) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return variables[ast.unparse(node).replace(".", "_")]


def _compare(left: str, operator: str, right: str) -> bool:
    if operator.endswith("in"):
        return (left in right) == (operator == "in")
    version = parse_version(left)
    if version and parse_version(right.removesuffix(".*")):
        return version in Specifier(operator + right)
    if operator == "!=":
        return left != right
    return left == right and operator not in ("<", ">")
