"""What the families of routes share."""

from .._http.transport import Transport
from .._paths import escape_name


class Routes:
    def __init__(self, transport: Transport, name: str) -> None:
        self._transport = transport
        self._name = name
        self._root = "/v1/workspaces/" + escape_name(name)

    @property
    def name(self) -> str:
        return self._name

    def _url(self) -> str:
        address = self._transport.address
        if address.socket_path is not None:
            raise ValueError("a server on a unix socket has no URL that another program could use")
        return address.url + self._root

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._name!r} at {self._transport.address.url}>"


def positive(name: str, value: int) -> int:
    """The server takes 0 for a number that was left out, so that `undo(0)` would take back the latest command."""
    if isinstance(value, bool) or not isinstance(value, int):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    if value < 1:
        raise ValueError(f"{name} must be 1 or more, not {value}")
    return value


def positive_or_none(name: str, value: int | None) -> int | None:
    return None if value is None else positive(name, value)
