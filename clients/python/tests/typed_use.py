"""Never run: mypy checks that a caller gets exact types from both clients. An ignore that is not needed fails it."""

import shutil
import sys

from typing_extensions import assert_type

import computerfs


def plain(client: computerfs.Client) -> None:
    workspace = client.workspace("a")
    assert_type(workspace.exec("true", timeout=1), computerfs.Result)
    assert_type(workspace.list_dir(), list[computerfs.File])
    with workspace.exec_stream("true") as stream:
        assert_type(next(stream), computerfs.Output)
        assert_type(stream.result(), computerfs.Result)
    with workspace.open_file("f") as download:
        shutil.copyfileobj(download, sys.stdout.buffer)
    workspace.write_file("f", sys.stdin.buffer)
    workspace.exec("true", backend="other")  # type: ignore[arg-type]
    workspace.remove()  # type: ignore[call-arg]


async def asynchronous(client: computerfs.AsyncClient) -> None:
    workspace = client.workspace("a")
    assert_type(await workspace.exec("true"), computerfs.Result)
    async with workspace.follow_job(1) as pieces:
        async for piece in pieces:
            assert_type(piece, computerfs.JobPiece)
    assert_type(await workspace.open_file("f"), computerfs.AsyncDownload)
    workspace.follow_job("1")  # type: ignore[arg-type]
