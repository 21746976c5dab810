import functools
import json
import os
import shutil
import socket
import ssl
import subprocess
from unittest import mock

from computerfs import BusyError, ComputerfsError, NoSpaceError, TimedOutError, TransportError, UnavailableError
from support import PATIENCE, ClientCase, Server, lacking, new_directory, new_name, scripted_server

CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n"


def answer(status: int, body: object, *headers: str) -> bytes:
    text = body if isinstance(body, str) else json.dumps(body)
    return "\r\n".join([f"HTTP/1.1 {status} X", f"Content-Length: {len(text)}", *headers, "", text]).encode()


def chunk(data: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(data), data)


@functools.cache
def tls_server() -> tuple[Server, ssl.SSLContext]:
    openssl = shutil.which("openssl") or lacking("openssl")
    directory = new_directory()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([openssl, *request.split(), *names], cwd=directory, check=True, capture_output=True)
    server = Server("--tls-cert", str(directory / "cert"), "--tls-key", str(directory / "key"))
    return server, ssl.create_default_context(cafile=directory / "cert")


class Connections(ClientCase):
    def test_tls_carries_files_and_streams(self) -> None:
        server, trust = tls_server()
        workspace = self.connect(server.url, ssl_context=trust).workspace(new_name())
        content = os.urandom(1_500_000)
        workspace.write_file("f", [content])
        self.assertEqual(workspace.read_file("f"), content)
        with workspace.exec_stream("wc -c < f") as stream:
            self.assertEqual("".join(piece.text for piece in stream), "1500000\n")

    def test_a_certificate_must_be_trusted_and_name_the_host(self) -> None:
        server, trust = tls_server()
        stranger = self.connect(server.url)
        misnamed = self.connect(server.url.replace("127.0.0.1", "localhost"), ssl_context=trust)
        for client in [stranger, misnamed]:
            with self.assertRaises(TransportError) as caught:
                client.check_health()
            self.assertIsInstance(caught.exception.__cause__, ssl.SSLCertVerificationError)
            self.assertEqual(caught.exception.ran, "no")

    def test_a_context_is_not_ignored_for_plain_http(self) -> None:
        with self.refused(ValueError):
            self.connect("http://127.0.0.1", ssl_context=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))

    def test_a_client_on_a_unix_socket_outlasts_a_restart(self) -> None:
        directory = new_directory()
        first = Server(listen=f"unix:{directory}/a #socket", directory=directory)
        workspace = self.connect(first.url).workspace("a")
        workspace.write_file("f", "kept")
        first.stop()
        with self.refused(TransportError, status=None, ran="no"):
            workspace.exec("true")
        self.addCleanup(Server(listen=first.url, directory=directory).stop)
        self.assertEqual(workspace.exec("cat f").stdout, "kept")

    def test_a_refused_connection_ran_nothing(self) -> None:
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            with self.refused(TransportError, ran="no"):
                self.connect(f"http://127.0.0.1:{deaf.getsockname()[1]}").check_health()

    def test_a_closed_client_makes_no_call(self) -> None:
        self.client.close()
        with self.refused(RuntimeError):
            self.workspace.exec("true")

    def test_a_redirect_is_not_followed(self) -> None:
        with (
            scripted_server(answer(200, "")) as (elsewhere, followed),
            scripted_server(answer(307, "", f"Location: {elsewhere}")) as (url, heads),
            self.refused(ComputerfsError, status=307),
        ):
            self.connect(url + "/behind/a proxy/").check_health()
        self.assertEqual(followed, [])
        self.assertTrue(heads[0].startswith(b"GET /behind/a%20proxy/healthz "))

    def test_a_refusal_says_whether_the_call_ran(self) -> None:
        cases = [
            (answer(503, {"error": "e", "ran": "yes"}), UnavailableError, {"status": 503, "ran": "yes"}),
            (answer(429, {"error": "e"}, "Retry-After: 1"), BusyError, {"ran": "no", "retry_after": 1}),
            (answer(504, "<html>a proxy</html>"), ComputerfsError, {"status": 504, "ran": "unknown"}),
            (answer(200, "<html>a portal</html>"), TransportError, {"ran": "unknown"}),
            (answer(200, {"id": "one"}), TransportError, {"ran": "unknown"}),
            (b"SSH-2.0\r\n", TransportError, {"ran": "unknown"}),
        ]
        for given, kind, attributes in cases:
            with self.subTest(given), scripted_server(given) as (url, _), self.refused(kind, **attributes):
                self.connect(url).workspace("a").exec("true")

    def test_a_later_servers_fields_are_passed_over(self) -> None:
        with scripted_server(answer(200, {"id": 4, "novel": True})) as (url, _):
            self.assertEqual(self.connect(url).workspace("a").start_job("true").id, 4)

    def test_a_body_that_is_cut_short_never_looks_whole(self) -> None:
        for given in [answer(200, "whole")[:-1], CHUNKED + b"\r\n" + chunk(b"part"), CHUNKED + b"\r\nzz\r\n"]:
            with self.subTest(given), scripted_server(given) as (url, _), self.refused(TransportError):
                self.connect(url).workspace("a").read_file("f")

    def test_a_stream_that_ends_with_no_result_is_an_error(self) -> None:
        start = CHUNKED + b"\r\n" + chunk(b'{"stdout":"YQ=="}\n')
        cases = [
            (chunk(b'{"error":"e","status":503,"ran":"yes"}\n'), UnavailableError, {"status": 503, "ran": "yes"}),
            (chunk(b'{"error":"e","status":507,"code":"ENOSPC"}\n'), NoSpaceError, {"code": "ENOSPC"}),
            (b"", TransportError, {"ran": "unknown"}),
        ]
        for last, kind, attributes in cases:
            given = start + last + chunk(b"")
            with scripted_server(given) as (url, _), self.connect(url).workspace("a").exec_stream("true") as stream:
                self.assertEqual(next(stream).text, "a")
                with self.refused(kind, **attributes):
                    next(stream)

    @mock.patch("computerfs._http.pool._IDLE_SECONDS", PATIENCE)
    def test_only_a_read_is_repeated_when_a_kept_connection_breaks(self) -> None:
        kept = answer(200, "ok", "Connection: keep-alive")
        with scripted_server(kept, b"", kept, b"", kept) as (url, heads):
            client = self.connect(url)
            client.check_health()
            client.check_health()
            with self.refused(TransportError, ran="unknown"):
                client.workspace("a").exec("echo once >> f")
        self.assertEqual([head.split()[0] for head in heads], [b"GET", b"GET", b"GET", b"POST"])

    def test_a_silent_server_times_out(self) -> None:
        with scripted_server(None) as (url, _), self.refused(TimedOutError):
            self.connect(url, timeout=0.05).check_health()

    def test_a_followed_job_goes_on_from_where_its_connection_broke(self) -> None:
        broken = CHUNKED + b"Computerfs-Offset: 0\r\n\r\n" + chunk(b'{"stdout":"YWJj"}\n{"stdout":"cut')
        whole = CHUNKED + b"Computerfs-Offset: 10\r\n\r\n" + chunk(b'{"stderr":"eHl6"}\n') + chunk(b"")
        with scripted_server(broken, whole) as (url, heads), self.connect(url).workspace("a").follow_job(1) as stream:
            pieces = [(piece.data, piece.dropped, piece.next_offset) for piece in stream]
        self.assertEqual(pieces, [(b"abc", 0, 3), (b"xyz", 7, 13)])
        self.assertIn(b"?from=3&follow=true ", heads[1])

    def test_an_empty_page_need_not_be_the_last(self) -> None:
        last = {"workspaces": [{"name": "b", "modified": "2026-01-02T03:04:05.123456789Z"}]}
        with scripted_server(answer(200, {"workspaces": [], "next": "a"}, "Connection: close"), answer(200, last)) as (
            url,
            _,
        ):
            [found] = self.connect(url).iter_workspaces()
        self.assertEqual((found.name, found.modified.microsecond), ("b", 123456))


class AsyncConnections(Connections):
    asynchronous = True
