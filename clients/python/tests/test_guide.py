"""Installs the wheel as the guide says, and runs the guide's examples on it, outside the checkout."""

import functools
import http.server
import importlib.util
import json
import os
import re
import subprocess
import sys
import threading
import unittest
from pathlib import Path

from support import PATIENCE, REPOSITORY, TOKEN, Server, lacking, new_directory

GUIDE = REPOSITORY / "docs" / "python-client.md"
GUIDE_URL = "http://127.0.0.1:7420"
FRAMEWORKS = "## Agent frameworks"
NOT_RUN = "# Not run by our tests"


def blocks(text: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)


def run(command: list[object], **variables: str) -> str:
    """Passes on none of the caller's variables, so that no example finds the checkout, or a model's key."""
    home = installation_home()
    environment = {"PATH": f"{home}/env/bin:/usr/bin:/bin", "HOME": str(home), **variables}
    ended = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True, timeout=3 * PATIENCE)
    if ended.returncode != 0:
        raise AssertionError(f"status {ended.returncode}:\n{ended.stdout}{ended.stderr}")
    return ended.stdout


@functools.cache
def installation_home() -> Path:
    return new_directory()


@functools.cache
def install() -> Path:
    """Returns the directory that the package has been installed in."""
    if importlib.util.find_spec("flit_core") is None:
        lacking("flit_core")
    home = installation_home()
    (home / "src").mkdir()
    (home / "src" / "computerfs").symlink_to(REPOSITORY)
    # This Python's pip and flit_core stand in for the index. Its variable for isolation is the wrong way round.
    run([sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", "env"])
    [script] = blocks(GUIDE.read_text(), "sh")
    run(["bash", "-e", "-c", script], PIP_NO_INDEX="1", PIP_NO_BUILD_ISOLATION="0", PIP_DISABLE_PIP_VERSION_CHECK="1")
    return Path(run(["python", "-c", "import site; print(site.getsitepackages()[0])"]).strip())


class FakeModel(http.server.BaseHTTPRequestHandler):
    """Speaks OpenAI's protocol. It calls bash, and then repeats what that answered."""

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        latest = asked["messages"][-1]
        message = {"role": "assistant", "content": latest["content"]}
        if latest["role"] != "tool":
            [bash] = [tool["function"] for tool in asked["tools"] if tool["function"]["name"] == "bash"]
            arguments = dict.fromkeys(bash["parameters"]["required"]) | {"command": "echo $((6 * 7))"}
            call = {"id": "1", "type": "function", "function": {"name": "bash", "arguments": json.dumps(arguments)}}
            message = {"role": "assistant", "content": None, "tool_calls": [call]}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


class Guide(unittest.TestCase):
    def test_the_wheel_has_types_and_a_license_and_needs_nothing(self) -> None:
        packages = install()
        found = run(["python", "-c", "import computerfs; print(computerfs.__file__)"])
        self.assertEqual(Path(found.strip()).resolve(), (packages / "computerfs" / "__init__.py").resolve())
        self.assertTrue((packages / "computerfs" / "py.typed").exists())
        [information] = packages.glob("computerfs-*.dist-info")
        self.assertIn("Apache License", (information / "licenses" / "LICENSE").read_text())
        self.assertNotIn("Requires-Dist", (information / "METADATA").read_text())

    def test_the_examples_print_what_the_guide_shows(self) -> None:
        install()
        text = GUIDE.read_text().partition(FRAMEWORKS)[0]
        server = Server()
        self.addCleanup(server.stop)
        program = "\n".join(blocks(text, "python")).replace(GUIDE_URL, server.url)
        printed = run(["python", "-W", "error", "-c", program], COMPUTERFS_TOKEN=TOKEN)
        self.assertEqual(printed, "".join(blocks(text, "text")))

    def test_the_frameworks_examples_reach_the_tools(self) -> None:
        python = os.environ.get("COMPUTERFS_FRAMEWORKS_PYTHON")
        if not python:
            lacking("COMPUTERFS_FRAMEWORKS_PYTHON, a Python that has mcp, langchain and langchain-openai")
        text = GUIDE.read_text().partition(FRAMEWORKS)[2]
        examples = blocks(text, "python")
        for example in examples:
            compile(example, GUIDE, "exec")
        server = Server()
        self.addCleanup(server.stop)
        program = "\n".join(example for example in examples if NOT_RUN not in example).replace(GUIDE_URL, server.url)
        model = http.server.HTTPServer(("127.0.0.1", 0), FakeModel)
        self.addCleanup(model.server_close)
        threading.Thread(target=model.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(model.shutdown)
        printed = run(
            [python, "-c", program],
            PYTHONPATH=str(install()),
            COMPUTERFS_TOKEN=TOKEN,
            OPENAI_BASE_URL=f"http://127.0.0.1:{model.server_port}",
            OPENAI_API_KEY="not-a-real-key",
        )
        self.assertEqual(printed.split(), "".join(blocks(text, "text")).split())

    def test_the_guide_has_no_block_that_these_tests_pass_over(self) -> None:
        languages = re.findall(r"^\s*```(.*)", GUIDE.read_text(), re.MULTILINE)[::2]
        self.assertEqual(set(languages), {"python", "sh", "text"})
