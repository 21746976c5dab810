import json
from typing import Any

from computerfs import ComputerfsError
from support import ClientCase, linux_server, new_name, wait_until

ECHO = """
import http.server, json
class Echo(http.server.BaseHTTPRequestHandler):
    def do_PATCH(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.send_response(404)
        self.end_headers()
        self.wfile.write(json.dumps([self.path, self.headers["X-Note"], self.headers["Authorization"], body]).encode())
    def do_HEAD(self):
        self.send_response(302)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "10")
        self.end_headers()
server = http.server.HTTPServer(("127.0.0.1", 3000), Echo)
print("ready", flush=True)
server.serve_forever()
"""


class Ports(ClientCase):
    def test_a_server_in_the_machine_gives_its_own_answers(self) -> None:
        workspace: Any = self.connect(linux_server().url).workspace(new_name())
        workspace.write_file("echo.py", ECHO)
        job = workspace.start_job("/usr/bin/python3 echo.py")
        wait_until(lambda: workspace.job_output(job.id).data)

        options = {"method": "PATCH", "headers": {"X-Note": "n"}, "content": "body"}
        with workspace.request_port(3000, "/a b/%2F?x=é&y", **options) as answer:
            self.assertEqual(answer.status, 404)
            self.assertEqual(json.loads(answer.read()), ["/a%20b/%2F?x=%C3%A9&y", "n", None, "body"])
        with workspace.request_port(3000, method="HEAD") as answer:
            self.assertEqual((answer.status, answer.read()), (302, b""))
            self.assertTrue(answer.headers["location"].endswith("/ports/3000/elsewhere"))
        with self.refused(ComputerfsError, status=502):
            workspace.request_port(3001)

        preview = workspace.create_preview(3000, expires_in=60)
        self.assertTrue(preview.url.startswith("http://3000-"))
        self.assertNotIn(preview.url, repr(preview))

    def test_a_request_cannot_be_split_reframed_or_led_off_its_route(self) -> None:
        wrong = [
            {"method": "GET / HTTP/1.1\r\n"},
            {"headers": {"A": "b\r\nC: d"}},
            {"headers": {"content-length": "1"}},
            {"target": "/../../log"},
            {"target": "a/%2e%2E/../../log?b"},
        ]
        for options in wrong:
            with self.subTest(options), self.refused(ValueError):
                self.workspace.request_port(3000, **options)


class AsyncPorts(Ports):
    asynchronous = True
