"""Scripts and jobs."""

import time
from collections.abc import Mapping
from typing import Any

from .._http.response import Response
from .._http.transport import Request, without_none
from .._output import AsyncExecStream, AsyncJobStream, read_job_output
from .._paths import Path, absolute
from .._results import Backend, Job, JobOutput, Result, StartedJob
from .._streams import opens
from .base import Routes, positive

_STREAMS_APART = {"Accept": "application/x-ndjson"}
_DEFAULT_TIMEOUT = 120
"""The server's, for a script that is not a job."""


class ScriptRoutes(Routes):
    async def exec(
        self,
        script: str,
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        stdin: str | None = None,
        timeout: float | None = None,
        session: str | None = None,
        backend: Backend | None = None,
    ) -> Result:
        """Runs a bash script. One that fails, or outlasts `timeout` (120 seconds by default), still gives a result.

        Calls that name the same `session` carry their directory, variables and functions on.
        """
        body = _script_body(script, cwd, env, stdin, timeout, session, backend)
        request = Request("POST", f"{self._root}/exec", json=body, silence=timeout or _DEFAULT_TIMEOUT)
        return await self._transport.fetch(Result, request)

    @opens
    async def exec_stream(
        self,
        script: str,
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        stdin: str | None = None,
        timeout: float | None = None,
        session: str | None = None,
        backend: Backend | None = None,
    ) -> AsyncExecStream:
        """Runs a script as `exec` does, and gives its output as it comes. It opens when the script prints or ends."""
        body = _script_body(script, cwd, env, stdin, timeout, session, backend)
        request = Request("POST", f"{self._root}/exec/stream", json=body, silence=timeout or _DEFAULT_TIMEOUT)
        return AsyncExecStream(await self._transport.open(request))

    async def start_job(
        self,
        script: str,
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        stdin: str | None = None,
        timeout: float | None = None,
        session: str | None = None,
        backend: Backend | None = None,
    ) -> StartedJob:
        """Starts a script that outlives this call, with no time limit but `timeout`. `stdin` is all of its input."""
        body = _script_body(script, cwd, env, stdin, timeout, session, backend)
        return await self._transport.fetch(StartedJob, Request("POST", f"{self._root}/jobs", json=body))

    async def list_jobs(self) -> list[Job]:
        """Lists the running jobs and the latest to end, without their changes."""
        return await self._transport.fetch(list[Job], Request("GET", f"{self._root}/jobs"))

    async def get_job(self, id: int) -> Job:
        """Describes a job."""
        return await self._transport.fetch(Job, Request("GET", self._job(id)))

    async def wait_job(self, id: int, *, timeout: float | None = None) -> Job:
        """Describes a job once it has ended. After `timeout` seconds it raises TimeoutError, and the job goes on."""
        # It polls, since following would fetch all the output, and tell the server that it has been read.
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        pause = 0.01
        while (job := await self.get_job(id)).state == "running":
            left = deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError(f"job {id} still runs after {timeout} seconds")
            await self._transport.driver.sleep(min(pause, left))
            pause = min(pause * 1.5, 1)
        return job

    async def job_output(self, id: int, *, offset: int = 0) -> JobOutput:
        """Returns what a job has printed so far, from `offset` on. The server keeps the latest 1 MiB."""
        request = Request("GET", f"{self._job(id)}/output", {"from": offset}, headers=_STREAMS_APART)
        return await read_job_output(await self._transport.open(request), offset)

    @opens
    async def follow_job(self, id: int, *, offset: int = 0) -> AsyncJobStream:
        """Gives a job's output from `offset` on, as it comes, until the job ends."""

        async def ask(start: int) -> Response:
            query = {"from": start, "follow": True}
            request = Request("GET", f"{self._job(id)}/output", query, headers=_STREAMS_APART, silence=None)
            return await self._transport.open(request)

        return AsyncJobStream(await ask(offset), offset, ask)

    async def feed_job(self, id: int, data: str | bytes = b"", *, close: bool = False) -> None:
        """Adds to a job's stdin. `close` then ends the input."""
        await self._transport.read(Request("POST", f"{self._job(id)}/input", {"close": close}, content=data))

    async def kill_job(self, id: int) -> Job:
        """Kills a job with all its processes, and describes it."""
        return await self._transport.fetch(Job, Request("DELETE", self._job(id)))

    def _job(self, id: int) -> str:
        return f"{self._root}/jobs/{positive('id', id)}"


def _script_body(
    script: str,
    cwd: Path | None,
    env: Mapping[str, str] | None,
    stdin: str | None,
    timeout: float | None,
    session: str | None,
    backend: Backend | None,
) -> dict[str, Any]:
    if timeout is not None and not timeout > 0:  # the server would take 0 for its default
        raise ValueError(f"timeout must be a positive number of seconds, not {timeout}")
    return without_none(
        script=script,
        cwd=None if cwd is None else absolute(cwd),
        env=None if env is None else dict(env),
        stdin=stdin,
        timeoutMs=None if timeout is None else timeout * 1000,
        session=session,
        backend=backend,
    )
