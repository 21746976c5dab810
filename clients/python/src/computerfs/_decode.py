"""Turns the server's JSON into results, as their annotations direct."""

import dataclasses
import functools
import json
import re
import types
import typing
from datetime import datetime
from typing import Any, TypeVar

from ._errors import TransportError

T = TypeVar("T")


def unexpected(detail: object) -> TransportError:
    return TransportError(f"the answer is not what computerfsd sends: {detail}", ran="unknown")


def parse(body: bytes) -> Any:
    try:
        return json.loads(body)
    except ValueError as error:
        raise unexpected(error) from error


def decode(kind: type[T], value: Any) -> T:
    """Passes over fields that it does not know, which a later server may add."""
    try:
        return typing.cast(T, _convert(kind, value))
    except (TypeError, ValueError) as error:
        raise unexpected(error) from error


def _convert(kind: Any, value: Any) -> Any:
    if dataclasses.is_dataclass(kind):
        return _convert_object(kind, _require(dict, value))
    if kind is datetime:
        return _convert_time(_require(str, value))
    if kind is float and isinstance(value, int):
        return float(value)
    origin = typing.get_origin(kind)
    if origin is typing.Literal:
        return _require(str, value)
    if origin is types.UnionType:  # always with None, and a null never comes this far
        return _convert(typing.get_args(kind)[0], value)
    if origin in (list, tuple):
        item_kind = typing.get_args(kind)[0]
        return origin(_convert(item_kind, item) for item in _require(list, value))
    return _require(origin or kind, value)


def _require(kind: type, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{type(value).__name__} in place of {kind.__name__}")
    return value


def _convert_object(kind: Any, members: dict[str, Any]) -> Any:
    arguments = {}
    for key, field in fields_by_key(kind).items():
        if members.get(key) is not None:
            arguments[field.name] = _convert(field.type, members[key])
    return kind(**arguments)


@functools.cache
def fields_by_key(kind: Any) -> dict[str, dataclasses.Field[Any]]:
    return {re.sub("_(.)", lambda found: found[1].upper(), field.name): field for field in dataclasses.fields(kind)}


def _convert_time(text: str) -> datetime:
    # Python 3.10 reads no "Z", and only three or six digits of a second.
    microseconds = re.sub(r"\.(\d+)", lambda found: "." + found[1][:6].ljust(6, "0"), text)
    return datetime.fromisoformat(microseconds.replace("Z", "+00:00"))
