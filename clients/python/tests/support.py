"""Servers for the tests, and a way to run one test on both clients."""

import asyncio
import atexit
import contextlib
import functools
import inspect
import itertools
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

import computerfs

PROJECT = Path(__file__).resolve().parent.parent
REPOSITORY = PROJECT.parent.parent
PATIENCE = 60
TOKEN = secrets.token_hex(16)

_numbers = itertools.count(1)


def lacking(what: str) -> NoReturn:
    if os.environ.get("CI"):
        raise AssertionError(f"this test needs {what}")
    raise unittest.SkipTest(f"it needs {what}")


def wait_until(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("the condition never held")
        time.sleep(0.005)
    return value


def new_name() -> str:
    return f"test{next(_numbers)}"


def new_directory() -> Path:
    path = tempfile.mkdtemp(prefix="client")
    atexit.register(shutil.rmtree, path, ignore_errors=True)
    return Path(path)


class Server:
    """A real computerfsd."""

    def __init__(self, *flags: str, listen: str = "127.0.0.1:0", directory: Path | None = None) -> None:
        program = shutil.which("computerfsd") or lacking("computerfsd on PATH")
        self.directory = directory or new_directory()
        log = self.directory / "log"
        with log.open("wb") as stderr:
            self.process = subprocess.Popen(
                [program, "--dir", self.directory / "all", "--listen", listen, "--exit-with-stdin", *flags],
                env={"PATH": os.environ["PATH"], "COMPUTERFS_TOKEN": TOKEN, "API_KEY": "not-a-real-key"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
            )
        atexit.register(self.stop)
        self.url = self.process.stdout.readline().strip()
        if not self.url:
            lacking(f"a server with the flags {flags}: {log.read_text()}")

    def stop(self) -> None:
        self.process.stdin.close()
        self.process.wait(PATIENCE)
        self.process.stdout.close()


@functools.cache
def shared_server() -> Server:
    # No script reaches for these hosts: they are only names to grant.
    grants = ["--allow-host", "a.invalid", "--allow-host", "b.invalid", "--secret", "API_KEY@a.invalid"]
    return Server("--max-running", "200", "--max-upload", "48MiB", *grants)


@functools.cache
def linux_server() -> Server:
    return Server("--backend", "linux", "--preview-listen", "127.0.0.1:0")


@contextlib.contextmanager
def scripted_server(*answers: bytes | None) -> Iterator[tuple[str, list[bytes]]]:
    """Gives a URL, and the heads of the requests that come to it, for what computerfsd cannot be made to do.

    Each answer goes to the next request. The server then hangs up, unless the answer has "keep-alive".
    None is silence until the client hangs up.
    """
    heads: list[bytes] = []
    remaining = list(answers)

    def converse(peer: socket.socket) -> None:
        with peer, peer.makefile("rb") as incoming, contextlib.suppress(ConnectionError):
            while head := b"".join(itertools.takewhile(bytes.strip, incoming)):
                heads.append(head)
                incoming.read(int(head.partition(b"Content-Length:")[2].partition(b"\r")[0] or 0))
                answer = remaining.pop(0)
                if answer is None:
                    incoming.read()
                    return
                peer.sendall(answer)
                if b"keep-alive" not in answer:
                    return

    def serve(listener: socket.socket) -> None:
        with contextlib.suppress(OSError):  # the listener has been shut
            while True:
                threading.Thread(target=converse, args=[listener.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve, args=[listener], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}", heads
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            thread.join()


class Awaited:
    """Gives an object of the asynchronous client the look of the plain one's, by running a loop for each call."""

    def __init__(self, inner: Any, loop: asyncio.AbstractEventLoop) -> None:
        self._inner = inner
        self._loop = loop

    def _settle(self, value: Any) -> Any:
        if inspect.isawaitable(value):
            value = self._loop.run_until_complete(value)
        if isinstance(value, computerfs.AsyncWorkspace) or hasattr(value, "__anext__"):
            return Awaited(value, self._loop)
        return value

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._inner, "aclose" if name == "close" else name)
        if not callable(member):
            return member
        return lambda *arguments, **keywords: self._settle(member(*arguments, **keywords))

    def __repr__(self) -> str:
        return repr(self._inner)

    def __enter__(self) -> "Awaited":
        return self._settle(self._inner.__aenter__())

    def __exit__(self, *failure: object) -> None:
        self._settle(self._inner.__aexit__(*failure))

    def __iter__(self) -> "Awaited":
        return self

    def __next__(self) -> Any:
        try:
            return self._settle(anext(self._inner))
        except StopAsyncIteration:
            raise StopIteration from None


class ClientCase(unittest.TestCase):
    """Has the plain client. A subclass that sets `asynchronous` runs the same tests on the other."""

    asynchronous = False

    def setUp(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.addCleanup(self.loop.close)
        self.client = self.connect(shared_server().url)
        self.workspace = self.client.workspace(new_name())

    def connect(self, url: str, token: str = TOKEN, **options: Any) -> Any:
        if self.asynchronous:
            client = Awaited(computerfs.AsyncClient(url, token, **options), self.loop)
        else:
            client = computerfs.Client(url, token, **options)
        self.addCleanup(client.close)
        return client

    @contextlib.contextmanager
    def refused(self, kind: type[Exception], **attributes: object) -> Iterator[None]:
        with self.assertRaises(kind) as caught:
            yield
        self.assertIs(type(caught.exception), kind)
        self.assertEqual({name: getattr(caught.exception, name) for name in attributes}, attributes)
