import pickle

from computerfs import ComputerfsError, ConflictError, ForbiddenError, GoneError, NotFoundError, UnauthorizedError
from support import TOKEN, ClientCase, shared_server


class Fleet(ClientCase):
    def test_a_workspace_is_made_from_a_snapshot_and_deleted(self) -> None:
        self.workspace.write_file("f", "then")
        self.workspace.create_snapshot("v1")
        self.workspace.write_file("f", "now")
        copy = self.client.workspace(self.workspace.name + "-copy")
        with self.refused(ValueError):
            copy.create(source="")
        made = copy.create(source=self.workspace.name, snapshot="v1", quota=50_000_000, hosts=["b.invalid"], secrets=[])
        self.assertEqual((made.name, made.quota_bytes), (copy.name, 50_000_000))
        self.assertEqual((made.hosts, made.secrets), (("b.invalid",), ()))
        self.assertEqual(copy.read_text("f"), "then")
        with self.refused(ConflictError):
            copy.create()
        copy.set_grants(hosts=None, secrets=["API_KEY"])
        granted = copy.describe()
        self.assertEqual((granted.hosts, granted.secrets), (("a.invalid", "b.invalid"), ("API_KEY",)))
        copy.delete()
        with self.refused(NotFoundError):
            copy.describe()

    def test_a_list_is_paged(self) -> None:
        prefix = self.workspace.name + "-"
        names = [prefix + letter for letter in "abc"]
        for name in names:
            self.client.workspace(name).create()
        page = self.client.list_workspaces(prefix=prefix, limit=2)
        self.assertEqual([each.name for each in page.workspaces], names[:2])
        self.assertIsNone(self.client.list_workspaces(prefix=prefix, after=page.next).next)
        self.assertEqual([each.name for each in self.client.iter_workspaces(prefix=prefix, page_size=1)], names)

    def test_a_readers_token_reads_until_it_is_revoked(self) -> None:
        self.workspace.write_file("f", "mine")
        token = self.workspace.create_token("read", expires_in=600)
        reader = self.connect(shared_server().url, token.token).workspace(self.workspace.name)
        self.assertEqual(reader.read_text("f"), "mine")
        with self.refused(ForbiddenError, status=403):
            reader.exec("true")
        self.workspace.revoke_tokens()
        with self.refused(UnauthorizedError, status=401):
            reader.read_text("f")

    def test_a_stream_that_is_stopped_raises_what_a_plain_call_would(self) -> None:
        with self.workspace.exec_stream("echo; sleep 600") as stream:
            self.workspace.delete()
            with self.refused(GoneError, status=410, ran="unknown"):
                stream.result()

    def test_no_repr_or_error_shows_a_token(self) -> None:
        self.workspace.create()
        token = self.workspace.create_token("write")
        with self.assertRaises(ValueError) as swapped:
            self.connect(TOKEN, shared_server().url)
        with self.assertRaises(ValueError) as with_line_end:
            self.connect(shared_server().url, TOKEN + "\n")
        with self.assertRaises(ValueError) as with_password:
            self.connect(f"http://user:{TOKEN}@127.0.0.1")
        errors = [swapped.exception, with_line_end.exception, with_password.exception]
        shown = repr([self.client, self.workspace, token, *errors])
        self.assertNotIn(TOKEN, shown)
        self.assertNotIn(token.token, shown)

    def test_an_error_can_cross_to_another_process(self) -> None:
        self.workspace.create()
        with self.assertRaises(ComputerfsError) as caught:
            self.workspace.read_file("missing")
        with self.refused(NotFoundError, status=404, code="ENOENT", args=caught.exception.args):
            raise pickle.loads(pickle.dumps(caught.exception))

    def test_the_server_tells_of_itself(self) -> None:
        self.client.check_health()
        self.assertIn("# TYPE computerfs", self.client.metrics())


class AsyncFleet(Fleet):
    asynchronous = True
