"""Holds the client to the server's description of itself."""

import contextlib
import dataclasses
import inspect
import re
from collections import defaultdict
from typing import Any
from unittest import mock

import computerfs
from computerfs._decode import fields_by_key
from computerfs._http.transport import Problem, Request, Transport, encode_query
from support import ClientCase

SCRIPT = {"cwd": ".", "env": {}, "stdin": "in", "timeout": 1, "session": "s", "backend": "shell"}
DIFF = {"paths": ["f"], "stat": True, "root": "."}

# Every method that makes a request, with every option that it has.
CLIENT_CALLS = {
    "check_health": {},
    "list_workspaces": {"prefix": "a", "after": "a", "limit": 1},
    "metrics": {},
    "openapi": {},
}
WORKSPACE_CALLS = {
    "blame": {"path": "f"},
    "call_tool": {"name": "read", "arguments": {}, "session": "s"},
    "create": {"source": "a", "snapshot": "s", "quota": 1, "hosts": [], "secrets": []},
    "create_preview": {"port": 1, "expires_in": 1},
    "create_snapshot": {"name": "s"},
    "create_token": {"access": "read", "expires_in": 1},
    "delete": {},
    "delete_snapshot": {"name": "s"},
    "describe": {},
    "diff": {"id": 1, **DIFF},
    "diff_snapshot": {"name": "s", "to": "t", **DIFF},
    "exec": {"script": "", **SCRIPT},
    "exec_stream": {"script": "", **SCRIPT},
    "feed_job": {"id": 1, "close": True},
    "follow_job": {"id": 1, "offset": 1},
    "get_job": {"id": 1},
    "job_output": {"id": 1},
    "kill_job": {"id": 1},
    "list_dir": {},
    "list_jobs": {},
    "list_snapshots": {},
    "log": {"limit": 1},
    "mkdir": {"path": "d", "recursive": True},
    "open_archive": {},
    "read_file": {"path": "f"},
    "remove": {"path": "f", "recursive": True},
    "request_port": {"port": 1},
    "restore_snapshot": {"name": "s"},
    "revoke_tokens": {},
    "set_grants": {"hosts": None, "secrets": None},
    "start_job": {"script": "", **SCRIPT},
    "stat": {"path": "f", "follow_symlinks": False},
    "undo": {"id": 1, "paths": ["f"], "force": True},
    "unpack_archive": {"path": ".", "tar": b""},
    "write_file": {"path": "f", "content": b""},
}

# A browser asks for these, from `review_url` on. They are for the page alone.
REVIEW_PAGE = "/v1/workspaces/{name}/ui/"

RENAMED = {"Error": Problem, "Workspace": computerfs.Description, "WorkspacePage": computerfs.Page}
# A stream turns these into Output, a Result or an error.
NOT_RESULTS = {"Event"}


class CaughtError(Exception):
    """Ends a call once its request is known."""


class Contract(ClientCase):
    def setUp(self) -> None:
        super().setUp()
        self.description = self.client.openapi()
        self.operations = {
            (method.upper(), path): operation
            for path, methods in self.description["paths"].items()
            for method, operation in methods.items()
            if not path.startswith(REVIEW_PAGE)
        }

    def resolve(self, node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" not in node:
            return node
        kind, name = node["$ref"].split("/")[-2:]
        return self.description["components"][kind][name]

    def requests(self) -> list[Request]:
        with mock.patch.object(Transport, "exchange", side_effect=CaughtError) as exchange:
            for target, calls in [(self.client, CLIENT_CALLS), (self.workspace, WORKSPACE_CALLS)]:
                for name, arguments in calls.items():
                    with contextlib.suppress(CaughtError):
                        getattr(target, name)(**arguments)
        return [call.args[0] for call in exchange.call_args_list]

    def route_of(self, request: Request) -> tuple[str, str]:
        for method, path in self.operations:
            pattern = re.sub(r"{\w+}", "[^/]+", path.replace("{path}", ".*"))
            if method == request.method and re.fullmatch(pattern, request.path):
                return method, path
        raise AssertionError(f"the server has no route for {request.method} {request.path}")

    def test_every_route_parameter_and_member_of_a_body_has_a_method_that_sends_it(self) -> None:
        sent = defaultdict(set)
        for request in self.requests():
            names = sent[self.route_of(request)]
            names.update(re.findall(r"[?&](\w+)=", encode_query(request.query)))
            if not request.path.endswith("/mcp"):  # its body is MCP's to describe
                names.update(request.json or {})
        self.assertCountEqual(sent, self.operations)
        for route, operation in self.operations.items():
            parameters = map(self.resolve, operation.get("parameters", []))
            wanted = {parameter["name"] for parameter in parameters if parameter["in"] == "query"}
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
            wanted.update(self.resolve(body.get("schema", {})).get("properties", {}))
            self.assertEqual(sent[route], wanted, route)

    def test_every_member_of_an_answer_is_a_field_of_a_result(self) -> None:
        asked = str([operation.get("requestBody") for operation in self.operations.values()])
        for name, schema in self.description["components"]["schemas"].items():
            if name in NOT_RESULTS or f"/schemas/{name}'" in asked:
                continue
            with self.subTest(name):
                fields = fields_by_key(RENAMED.get(name) or getattr(computerfs, name))
                self.assertCountEqual(fields, schema["properties"])
                needed = {key for key, field in fields.items() if field.default is dataclasses.MISSING}
                self.assertLessEqual(needed, set(schema["required"]))

    def test_both_clients_have_the_same_methods(self) -> None:
        def methods(kind: type) -> dict[str, list[inspect.Parameter]]:
            return {
                name.replace("aclose", "close"): list(inspect.signature(member).parameters.values())
                for name, member in inspect.getmembers(kind, inspect.isfunction)
                if not name.startswith("_")
            }

        for name in ["Client", "Workspace", "Download", "ExecStream", "JobStream"]:
            self.assertEqual(methods(getattr(computerfs, name)), methods(getattr(computerfs, "Async" + name)))
