"""What calls return. Each field is the server's of the same name, in snake case."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

Access = Literal["read", "write"]
Backend = Literal["shell", "linux"]
State = Literal["running", "finished", "killed"]


@dataclass(frozen=True, kw_only=True)
class Change:
    """What a command did to one path."""

    path: str
    kind: Literal["added", "modified", "deleted"]


@dataclass(frozen=True, kw_only=True)
class Result:
    """How a script ended."""

    id: int
    """Its line in the log, which `diff` and `undo` take."""
    stdout: str
    stderr: str
    exit_code: int
    """124 after a timeout."""
    truncated: bool
    """The middle of a stream was cut, past 8 MiB."""
    changes: tuple[Change, ...] = ()
    """Up to 10,000 of them."""
    change_count: int
    """-1 if they are not known."""
    cannot_undo: bool = False
    job: int | None = None
    """The job that has the processes which it left running."""
    session_lost: bool = False
    """Its session had ended, and began again."""


@dataclass(frozen=True, kw_only=True)
class Output:
    """A piece of what a script has printed."""

    stream: Literal["stdout", "stderr"]
    data: bytes
    text: str
    """The data as UTF-8. A character that two pieces share is in the later one."""


@dataclass(frozen=True, kw_only=True)
class StartedJob:
    """A job that has begun."""

    id: int
    session_lost: bool = False


@dataclass(frozen=True, kw_only=True)
class Job:
    """A script that outlives the call that started it."""

    id: int
    time: datetime
    script: str
    backend: str
    session: str | None = None
    left_by: int | None = None
    """The command that left it running."""
    state: State
    """It is "killed" if its server or worker died. After `kill_job` it is "finished", with the status 137."""
    exit_code: int | None = None
    duration_ms: float
    output_size: int | None = None
    """The count of all that it has printed, or None once none of it is kept."""
    changes: tuple[Change, ...] = ()
    change_count: int
    cannot_undo: bool = False
    job: int | None = None
    error: str | None = None
    """Why computerfs itself could not go on."""


@dataclass(frozen=True, kw_only=True)
class JobOutput:
    """What a job has printed so far."""

    data: bytes
    """Both streams, in the order that they were printed. Offsets count these."""
    stdout: bytes
    stderr: bytes
    next_offset: int
    """Where to go on reading."""
    dropped: int
    """The count of bytes just before these that were asked for, but are no longer kept."""
    ended: bool
    """Nothing more will come."""


@dataclass(frozen=True, kw_only=True)
class JobPiece(Output):
    """A piece of what a followed job has printed."""

    next_offset: int
    """Where to go on reading."""
    dropped: int
    """The count of bytes just before these that are no longer kept."""


@dataclass(frozen=True, kw_only=True)
class Note:
    """A sentence about a path."""

    path: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Edit:
    """A change of files, which is a command in the log."""

    id: int
    path: str
    changes: tuple[Change, ...] = ()
    change_count: int
    cannot_undo: bool = False
    left_out: tuple[Note, ...] = ()
    """What an archive had that was not unpacked."""
    references: tuple[Note, ...] = ()
    """What unpacking did to git's branches and tags."""


@dataclass(frozen=True, kw_only=True)
class File:
    """An entry of a directory."""

    name: str
    type: Literal["file", "directory", "symlink", "special"]
    size: int
    mode: int
    """The permission bits."""
    modified: datetime


@dataclass(frozen=True, kw_only=True)
class Command:
    """A line of the log."""

    id: int
    time: datetime
    script: str
    cwd: str
    backend: str
    state: State
    exit_code: int | None = None
    duration_ms: float
    changes: tuple[Change, ...] = ()
    change_count: int
    kept: bool
    """It can still be shown and undone."""
    cannot_undo: bool = False
    passed_over: tuple[int, ...] = ()
    """After an undo with no id: later commands that only added to caches."""
    undoes: int | None = None
    partial: bool = False
    """It took back only some paths of the command that it undoes."""
    undone_by: int | None = None


@dataclass(frozen=True, kw_only=True)
class BlamedLine:
    """A line of a file."""

    id: int
    """The command that wrote it, or 0 if no kept command did."""
    text: str


@dataclass(frozen=True, kw_only=True)
class Blame:
    """A file's lines, and the commands that wrote them."""

    lines: tuple[BlamedLine, ...] = ()
    commands: tuple[Command, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """A named state of a workspace's files."""

    name: str
    created: datetime


@dataclass(frozen=True, kw_only=True)
class Preview:
    """Where a browser reaches a port. The URL has a token, so the repr leaves it out."""

    url: str = field(repr=False)
    expires: datetime


@dataclass(frozen=True, kw_only=True)
class Token:
    """What opens one workspace. The repr leaves the token out."""

    token: str = field(repr=False)
    expires: datetime


@dataclass(frozen=True, kw_only=True)
class Description:
    """A workspace's size, and what its scripts may use."""

    name: str
    path: str | None = None
    """Its file, on the server."""
    format_version: int
    quota_bytes: int
    used_bytes: int
    live_bytes: int
    history_bytes: int
    snapshot_bytes: int
    files: int
    directories: int
    hosts: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ListedWorkspace:
    """A workspace, as a list has it."""

    name: str
    modified: datetime


@dataclass(frozen=True, kw_only=True)
class Page:
    """Part of the list of workspaces."""

    workspaces: tuple[ListedWorkspace, ...] = ()
    next: str | None = None
    """The `after` of the next page, or None on the last."""


@dataclass(frozen=True, kw_only=True)
class Tool:
    """A tool for a model, with JSON Schemas of its arguments and its structured answer."""

    name: str
    description: str
    input_schema: dict[str, Any]
    output_schema: dict[str, Any] | None = None
    annotations: dict[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class ToolResult:
    """A tool's answer, which is for the model to read even if it is an error."""

    content: tuple[dict[str, Any], ...] = ()
    """MCP's blocks, of text or an image."""
    structured_content: dict[str, Any] | None = None
    is_error: bool = False

    @property
    def text(self) -> str:
        """The blocks of text, joined."""
        return "\n".join(block["text"] for block in self.content if block.get("type") == "text")
