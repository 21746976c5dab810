"""What a call raises."""

from typing import Literal

Ran = Literal["no", "yes", "unknown"]


class ComputerfsError(Exception):
    """A call failed. A script that ends with a status other than 0 is not such a failure.

    Attributes:
        status: The HTTP status, or None if the failure did not come as one.
        code: The POSIX name of a filesystem's error, such as "ENOENT".
        ran: Whether the call was carried out. After "no" it is safe to repeat. None if the server did not say.
        paths: What is in the way of an undo or an archive.
        retry_after: The seconds that the server asks the caller to wait.
    """

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        code: str | None = None,
        ran: Ran | None = None,
        paths: tuple[str, ...] = (),
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.ran = ran
        self.paths = paths
        self.retry_after = retry_after


class BadRequestError(ComputerfsError):
    """400: a bad name or argument, or the wrong kind of file."""


class UnauthorizedError(ComputerfsError):
    """401: the token is wrong, has expired or was revoked."""


class ForbiddenError(ComputerfsError):
    """403: the token may not do this, or the path is read-only."""


class NotFoundError(ComputerfsError):
    """404: there is no such workspace, file, snapshot or job."""


class ConflictError(ComputerfsError):
    """409: it exists, is not empty, or has changed since."""


class GoneError(ComputerfsError):
    """410: that history or output is no longer kept."""


class TooLargeError(ComputerfsError):
    """413: the body is past the server's limit."""


class BusyError(ComputerfsError):
    """429: too much is running. Nothing ran, so try again."""


class UnavailableError(ComputerfsError):
    """503: the bucket, or the workspace's owner, is out of reach. See `ran`."""


class NoSpaceError(ComputerfsError):
    """507: the workspace or the disk is full."""


class TransportError(ComputerfsError):
    """No whole answer came. `ran` is "no" if no connection was made, and otherwise "unknown"."""


class TimedOutError(TransportError):
    """The connection did not move for as long as the client waits."""


BY_STATUS: dict[int, type[ComputerfsError]] = {
    400: BadRequestError,
    401: UnauthorizedError,
    403: ForbiddenError,
    404: NotFoundError,
    409: ConflictError,
    410: GoneError,
    413: TooLargeError,
    429: BusyError,
    503: UnavailableError,
    507: NoSpaceError,
}
