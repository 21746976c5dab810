import urllib.request

from computerfs import ConflictError, NotFoundError
from support import ClientCase


class History(ClientCase):
    def test_a_command_is_logged_shown_and_undone_in_part(self) -> None:
        made = self.workspace.exec("mkdir d; echo 1 > d/a; echo 2 > d/b; echo 3 > c")
        [command] = self.workspace.log(limit=1)
        self.assertEqual((command.id, command.exit_code, command.kept), (made.id, 0, True))
        self.assertIn("+++ b/a\n", self.workspace.diff(paths=["d/a"], root="d"))
        self.assertIn("2 files changed", self.workspace.diff(made.id, paths=["d/a", "c"], stat=True))
        undone = self.workspace.undo(made.id, paths="d")
        self.assertEqual((undone.undoes, undone.partial), (made.id, True))
        self.assertEqual([entry.name for entry in self.workspace.list_dir()], ["c"])

    def test_an_undo_that_conflicts_names_the_paths(self) -> None:
        first = self.workspace.write_file("f", "1")
        self.workspace.write_file("f", "2")
        with self.refused(ConflictError, paths=("/workspace/f",)):
            self.workspace.undo(first.id)
        self.workspace.undo(first.id, force=True)
        self.assertEqual(self.workspace.list_dir(), [])

    def test_no_id_and_no_paths_are_not_taken_for_the_latest_and_all(self) -> None:
        self.workspace.write_file("f", "kept")
        with self.refused(ValueError):
            self.workspace.undo(0)
        with self.refused(ValueError):
            self.workspace.undo(paths=[])
        self.assertEqual(self.workspace.read_text("f"), "kept")

    def test_a_patch_keeps_bytes_that_are_not_utf8(self) -> None:
        self.workspace.write_file("f", b"caf\xe9\n")
        patch = self.workspace.diff()
        self.workspace.undo()
        self.workspace.write_file("/tmp/patch", patch)
        self.workspace.exec("patch -p1 < /tmp/patch")
        self.assertEqual(self.workspace.read_file("f"), b"caf\xe9\n")

    def test_the_review_page_is_at_its_url(self) -> None:
        self.workspace.create()
        token = self.workspace.create_token("read").token
        url = self.workspace.review_url(token)
        self.assertTrue(url.endswith("#token=" + token))
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as page:
            self.assertEqual(page.headers.get_content_type(), "text/html")

    def test_snapshots_may_have_any_name(self) -> None:
        names = ["..", ".", "a/b", "50% #1?", "x/restore"]
        for name in names:
            self.workspace.write_file("f", name + "\n")
            self.workspace.create_snapshot(name)
        self.assertCountEqual([snapshot.name for snapshot in self.workspace.list_snapshots()], names)
        self.assertIn("-a/b\n+50% #1?\n", self.workspace.diff_snapshot("a/b", to="50% #1?"))
        for name in names:
            self.workspace.restore_snapshot(name)
            self.assertEqual(self.workspace.read_text("f"), name + "\n")
            self.workspace.delete_snapshot(name)
        with self.refused(NotFoundError):
            self.workspace.diff_snapshot("..")


class AsyncHistory(History):
    asynchronous = True
