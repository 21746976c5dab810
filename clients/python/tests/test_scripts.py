from computerfs import Change, ConflictError, NotFoundError
from support import PATIENCE, ClientCase, wait_until


class Scripts(ClientCase):
    def test_a_script_gets_its_options_and_a_failure_is_a_result(self) -> None:
        self.workspace.mkdir("src")
        script = 'pwd; cat; echo "$WHO" | tee who >&2; exit 3'
        result = self.workspace.exec(script, cwd="src", env={"WHO": "Zoë"}, stdin="in\n", backend="shell")
        self.assertEqual((result.stdout, result.stderr, result.exit_code), ("/workspace/src\nin\n", "Zoë\n", 3))
        self.assertEqual(result.changes, (Change(path="/workspace/src/who", kind="added"),))

    def test_a_session_carries_state_on(self) -> None:
        self.workspace.exec("export A=1; cd /tmp", session="s")
        self.assertEqual(self.workspace.exec("echo $A $PWD", session="s").stdout, "1 /tmp\n")
        self.assertEqual(self.workspace.exec("echo $A $PWD").stdout, "/workspace\n")

    def test_a_timeout_is_in_seconds_and_never_zero(self) -> None:
        self.assertEqual(self.workspace.exec("sleep 600", timeout=0.02).exit_code, 124)
        self.assertEqual(self.workspace.exec("sleep 0.1", timeout=PATIENCE).exit_code, 0)
        with self.refused(ValueError):
            self.workspace.exec("true", timeout=0)

    def test_text_that_json_would_alter_is_refused(self) -> None:
        with self.refused(UnicodeEncodeError):
            self.workspace.exec("cat", stdin="\udcff")

    def test_output_comes_while_the_script_runs(self) -> None:
        script = r"printf 'a\303'; until [ -e go ]; do sleep 0.01; done; printf '\251\303'; echo e >&2; exit 2"
        with self.workspace.exec_stream(script) as stream:
            first = next(stream)
            self.workspace.write_file("go", "")
            pieces = [first, *stream]
            self.assertEqual(stream.result().exit_code, 2)
        stdout = [piece for piece in pieces if piece.stream == "stdout"]
        self.assertEqual(b"".join(piece.data for piece in stdout), b"a\xc3\xa9\xc3")
        self.assertEqual("".join(piece.text for piece in stdout), "aé\ufffd")
        self.assertEqual("".join(piece.text for piece in pieces if piece.stream == "stderr"), "e\n")

    def test_a_long_stream_is_whole(self) -> None:
        with self.workspace.exec_stream("seq 100000") as stream:
            lines = b"".join(piece.data for piece in stream).split()
        self.assertEqual(list(map(int, lines)), list(range(1, 100001)))

    def test_leaving_a_stream_stops_its_script(self) -> None:
        with self.workspace.exec_stream("echo go; sleep 600; touch late") as stream:
            next(stream)
        wait_until(lambda: [command for command in self.workspace.log() if command.state == "finished"])
        self.assertEqual(self.workspace.list_dir(), [])

    def test_a_job_is_fed_followed_and_waited_for(self) -> None:
        job = self.workspace.start_job("read line; echo got $line; cat > rest; printf e >&2")
        with self.workspace.follow_job(job.id) as stream:
            self.workspace.feed_job(job.id, "one\n")
            printed = b""
            while not printed.endswith(b"\n"):
                printed += next(stream).data
            self.assertEqual(printed, b"got one\n")
            self.workspace.feed_job(job.id, b"\xff", close=True)
            self.assertEqual([(piece.stream, piece.text, piece.next_offset) for piece in stream], [("stderr", "e", 9)])
        self.assertEqual(self.workspace.wait_job(job.id).exit_code, 0)
        self.assertEqual(self.workspace.read_file("rest"), b"\xff")
        output = self.workspace.job_output(job.id, offset=4)
        self.assertEqual((output.data, output.next_offset, output.dropped, output.ended), (b"one\ne", 9, 0, True))
        self.assertEqual((output.stdout, output.stderr), (b"one\n", b"e"))
        with self.refused(ConflictError, status=409):
            self.workspace.feed_job(job.id, "late")

    def test_an_empty_stdin_is_all_of_a_jobs_input(self) -> None:
        job = self.workspace.start_job("cat", stdin="")
        self.assertEqual(self.workspace.wait_job(job.id, timeout=PATIENCE).exit_code, 0)

    def test_a_job_outlives_its_readers_until_it_is_killed(self) -> None:
        job = self.workspace.start_job("sleep 600")
        self.workspace.follow_job(job.id).close()
        with self.refused(TimeoutError):
            self.workspace.wait_job(job.id, timeout=0.02)
        self.assertEqual([(each.id, each.state) for each in self.workspace.list_jobs()], [(job.id, "running")])
        self.assertEqual(self.workspace.kill_job(job.id).exit_code, 137)
        with self.refused(NotFoundError):
            self.workspace.get_job(99)

    def test_output_that_is_no_longer_kept_is_counted(self) -> None:
        job = self.workspace.start_job("head -c 3000000 /dev/zero")
        self.workspace.wait_job(job.id)
        output = self.workspace.job_output(job.id)
        self.assertGreater(output.dropped, 0)
        self.assertEqual(output.dropped + len(output.data), 3000000)
        with self.workspace.follow_job(job.id, offset=10) as stream:
            self.assertEqual(sum(piece.dropped + len(piece.data) for piece in stream), 3000000 - 10)

    def test_a_reader_that_falls_behind_goes_on_and_knows_what_it_missed(self) -> None:
        job = self.workspace.start_job("read; head -c 20000000 /dev/zero")
        with self.workspace.follow_job(job.id) as stream:
            self.workspace.feed_job(job.id, close=True)
            self.workspace.wait_job(job.id)
            self.assertEqual(sum(piece.dropped + len(piece.data) for piece in stream), 20000000)

    def test_the_tools_are_listed_and_called(self) -> None:
        tools = {tool.name: tool for tool in self.workspace.list_tools()}
        self.assertIn("command", tools["bash"].input_schema["properties"])
        self.workspace.call_tool("bash", {"command": "cd /tmp"}, session="a b")
        answer = self.workspace.call_tool("bash", {"command": "pwd"}, session="a b")
        self.assertEqual((answer.text.strip(), answer.is_error), ("/tmp", False))
        self.assertTrue(self.workspace.call_tool("read", {"path": "missing"}).is_error)
        self.assertTrue(self.workspace.mcp_url(session="a&b").endswith(f"/{self.workspace.name}/mcp?session=a%26b"))


class AsyncScripts(Scripts):
    asynchronous = True
