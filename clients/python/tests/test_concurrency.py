"""What differs between the two clients: how calls overlap, and how they are stopped."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import unittest
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from computerfs import AsyncClient, Client, TransportError
from support import PATIENCE, TOKEN, ClientCase, new_name, shared_server, wait_until

ENDLESS = "touch began; sleep 600; touch late"


class Tasks(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)  # it reports each step that a busy machine delays
        self.client = AsyncClient(shared_server().url, TOKEN)
        self.addAsyncCleanup(self.client.aclose)
        self.workspace = self.client.workspace(new_name())
        await self.workspace.create()

    async def until(self, condition: Callable[[], Awaitable[bool]]) -> None:
        async def poll() -> None:
            while not await condition():
                await asyncio.sleep(0.005)

        await asyncio.wait_for(poll(), PATIENCE)

    async def began(self) -> bool:
        return bool(await self.workspace.list_dir())

    async def stopped(self) -> bool:
        return all(command.state != "running" for command in await self.workspace.log())

    async def test_cancelling_a_task_stops_its_script(self) -> None:
        async def stream() -> None:
            async with self.workspace.exec_stream("echo go; " + ENDLESS) as output:
                await output.result()

        calls = [
            lambda: self.workspace.exec(ENDLESS),
            stream,
            lambda: self.workspace.call_tool("bash", {"command": ENDLESS, "timeout": 600}),
        ]
        for call in calls:
            task = asyncio.create_task(call())
            await self.until(self.began)
            task.cancel()
            with self.assertRaises(asyncio.CancelledError):
                await task
            await self.until(self.stopped)
            await self.workspace.remove("began")
            self.assertEqual(await self.workspace.list_dir(), [])

    async def test_a_cancellation_is_never_lost_and_leaves_the_client_sound(self) -> None:
        await self.workspace.write_file("f", "content")
        for steps in range(40):
            task = asyncio.create_task(self.workspace.stat("f"))
            for _ in range(steps):
                await asyncio.sleep(0)
            cancelled = task.cancel()
            await asyncio.wait([task])
            self.assertEqual(task.cancelled(), cancelled)
            if steps % 2:  # so that some tasks find a connection, and some must make one
                self.assertEqual(await self.workspace.read_text("f"), "content")

    async def test_hundreds_of_calls_wait_at_once_with_no_thread(self) -> None:
        threads = set(threading.enumerate())
        job = await self.workspace.start_job("cat")
        streams = await asyncio.gather(*(self.workspace.follow_job(job.id) for _ in range(200)))

        async def read(stream: AsyncIterator) -> bytes:
            return b"".join([piece.data async for piece in stream])

        readers = [asyncio.create_task(read(stream)) for stream in streams]
        await self.workspace.feed_job(job.id, "to all", close=True)
        self.assertEqual(await asyncio.gather(*readers), [b"to all"] * 200)
        self.assertEqual(set(threading.enumerate()) - threads, set())

    async def test_closing_the_client_ends_the_calls_under_way(self) -> None:
        async with AsyncClient(shared_server().url, TOKEN) as other:
            task = asyncio.create_task(other.workspace(self.workspace.name).exec(ENDLESS))
            await self.until(self.began)
        with self.assertRaises(TransportError):
            await task
        await self.until(self.stopped)

    async def test_a_download_can_be_an_upload(self) -> None:
        content = os.urandom(700_000)
        await self.workspace.write_file("a", content)
        async with self.workspace.open_file("a") as download:
            await self.workspace.write_file("b", download)
        self.assertEqual(await self.workspace.read_file("b"), content)

    async def test_the_plain_client_works_inside_a_loop_but_takes_no_asynchronous_stream(self) -> None:
        await self.workspace.write_file("a", "content")
        with Client(shared_server().url, TOKEN) as client:
            plain = client.workspace(self.workspace.name)
            self.assertEqual(plain.read_text("a"), "content")
            async with self.workspace.open_file("a") as download:
                with self.assertRaisesRegex(TypeError, "AsyncClient"):
                    plain.write_file("b", download)


class Threads(ClientCase):
    def test_threads_share_a_client(self) -> None:
        self.workspace.create()

        def round_trip(number: int) -> str:
            self.workspace.write_file(str(number), str(number))
            return self.workspace.read_text(str(number))

        with ThreadPoolExecutor(8) as threads:
            self.assertEqual(list(threads.map(round_trip, range(40))), [str(number) for number in range(40)])

    def test_another_thread_can_end_a_call(self) -> None:
        self.workspace.create()
        other = self.connect(shared_server().url)
        with ThreadPoolExecutor(1) as threads:
            call = threads.submit(other.workspace(self.workspace.name).exec, ENDLESS)
            wait_until(self.workspace.list_dir)
            other.close()
            self.assertIsInstance(call.exception(PATIENCE), TransportError)
        wait_until(lambda: self.workspace.log()[0].state != "running")

    def test_an_interrupt_stops_the_script_while_the_program_goes_on(self) -> None:
        self.workspace.create()
        program = f"""
import signal, sys, computerfs
signal.signal(signal.SIGINT, signal.default_int_handler)
client = computerfs.Client({shared_server().url!r}, {TOKEN!r})
try:
    client.workspace({self.workspace.name!r}).exec({ENDLESS!r})
except KeyboardInterrupt:
    sys.stdin.read()
"""
        with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as child:
            wait_until(self.workspace.list_dir)
            child.send_signal(signal.SIGINT)
            wait_until(lambda: self.workspace.log()[0].state != "running")
            self.assertIsNone(child.poll())

    def test_a_forked_child_makes_connections_of_its_own(self) -> None:
        self.workspace.exec("echo parent > parent; echo child > child")
        program = f"""
import os, computerfs
workspace = computerfs.Client({shared_server().url!r}, {TOKEN!r}).workspace({self.workspace.name!r})
workspace.describe()
child = os.fork()
name = "parent" if child else "child"
assert all(workspace.read_text(name) == name + "\\n" for _ in range(50))
assert not child or os.waitpid(child, 0)[1] == 0
"""
        subprocess.run([sys.executable, "-c", program], check=True, timeout=PATIENCE)

    def test_an_asynchronous_client_outlives_its_loop(self) -> None:
        client = AsyncClient(shared_server().url, TOKEN)
        workspace = client.workspace(new_name())
        asyncio.run(workspace.write_file("f", "kept"))
        self.assertEqual(asyncio.run(workspace.read_text("f")), "kept")
        asyncio.run(client.aclose())
