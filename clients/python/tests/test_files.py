import array
import hashlib
import io
import os
import tarfile
import tracemalloc
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import PurePosixPath, PureWindowsPath

from computerfs import (
    BadRequestError,
    ConflictError,
    NoSpaceError,
    NotFoundError,
    TooLargeError,
    UnauthorizedError,
)
from support import ClientCase, shared_server

ODD_NAMES = [
    "a b",
    "100%",
    "%2F",
    "%2e%2e",
    "why?x=1",
    "#1",
    "a+b&c;d",
    "é日本🙂",
    "...",
    "..a",
    "a\\b",
    "a\r\nb",
    "-r",
]
MEBIBYTE = 1 << 20


def endless() -> Iterator[bytes]:
    while True:
        yield os.urandom(MEBIBYTE)


class Files(ClientCase):
    def test_relative_paths_start_at_the_workspace_directory(self) -> None:
        paths = {
            "a": "/workspace/a",
            "./b//c": "/workspace/b/c",
            "/tmp/d": "/tmp/d",
            PurePosixPath("e/f"): "/workspace/e/f",
            PureWindowsPath("g\\h"): "/workspace/g/h",
        }
        for given, meant in paths.items():
            self.assertEqual(self.workspace.write_file(given, meant).path, meant)
            self.assertEqual(self.workspace.exec(f"cat {meant}").stdout, meant)
        self.assertIn("workspace", [entry.name for entry in self.workspace.list_dir("/")])

    def test_an_empty_path_is_not_the_whole_workspace(self) -> None:
        with self.refused(ValueError):
            self.workspace.remove("", recursive=True)

    def test_odd_names_stay_what_they_are(self) -> None:
        for name in ODD_NAMES:
            edit = self.workspace.write_file(name, name + "\n")
            self.assertEqual(self.workspace.read_text(name), name + "\n")
            self.assertEqual(self.workspace.stat(name).name, name)
            self.assertEqual(self.workspace.blame(name).lines[0].id, edit.id)
            self.assertIn("new file", self.workspace.diff(edit.id, paths=name))
        listed = self.workspace.exec(r"find . -type f -printf '%f\0'").stdout
        self.assertCountEqual(listed.split("\0")[:-1], ODD_NAMES)

    def test_a_name_need_not_be_utf8(self) -> None:
        self.workspace.write_file("\udcff", "raw")
        self.assertEqual(self.workspace.exec(r"cat $'\xff'").stdout, "raw")

    def test_dot_dot_is_the_filesystems_and_never_the_urls(self) -> None:
        self.workspace.exec("mkdir -p deep/er; ln -s deep/er link; echo deep > deep/f; echo top > f; echo root > /f")
        self.assertEqual(self.workspace.read_text("link/../f"), "deep\n")
        self.assertEqual(self.workspace.read_text("../../../f"), "root\n")
        self.assertEqual(self.workspace.list_dir("/.."), self.workspace.list_dir("/"))
        other = self.client.workspace(self.workspace.name + "-other")
        other.create()
        with self.refused(NotFoundError, code="ENOENT"):
            other.read_file(f"/../../{self.workspace.name}/files/workspace/f")

    def test_a_workspaces_name_cannot_lead_to_another_route(self) -> None:
        self.workspace.create()
        for name in ["..", ".", f"{self.workspace.name}/log", f"{self.workspace.name}?", "a b"]:
            with self.subTest(name), self.refused(BadRequestError, status=400):
                self.client.workspace(name).describe()

    def test_directories_are_made_described_and_removed(self) -> None:
        self.workspace.mkdir("a/b", recursive=True)
        self.workspace.exec("printf 123 > a/f; chmod 640 a/f; touch -d @1000000000.5 a/f; ln -s f a/l")
        kinds = [(entry.name, entry.type) for entry in self.workspace.list_dir("a")]
        self.assertEqual(kinds, [("b", "directory"), ("f", "file"), ("l", "symlink")])
        file = self.workspace.stat("a/l")
        self.assertEqual((file.size, file.mode), (3, 0o640))
        self.assertEqual(file.modified, datetime.fromtimestamp(1000000000.5, timezone.utc))
        self.assertEqual(self.workspace.stat("a/l", follow_symlinks=False).type, "symlink")
        with self.refused(BadRequestError, code="ENOTDIR"):
            self.workspace.read_file("a/f/")
        with self.refused(ConflictError, status=409, code="ENOTEMPTY", ran=None):
            self.workspace.remove("a")
        self.assertEqual(self.workspace.remove("a", recursive=True).change_count, 4)

    def test_every_kind_of_content_is_written(self) -> None:
        reader, writer = os.pipe()
        os.write(writer, b"pipe")
        os.close(writer)
        with open(reader, "rb") as pipe:
            contents = [
                ("é", b"\xc3\xa9"),
                (b"", b""),
                (bytearray(b"array"), b"array"),
                (memoryview(array.array("H", [0x4141])), b"AA"),
                (memoryview(b"abcd")[::2], b"ac"),
                (io.BytesIO(b"file"), b"file"),
                (pipe, b"pipe"),
                ([b"a", b"", b"b"], b"ab"),
                ([], b""),
            ]
            for content, meant in contents:
                self.workspace.write_file("f", content)
                self.assertEqual(self.workspace.read_file("f"), meant)

    def test_a_source_that_fails_raises_its_own_error_and_keeps_the_old_content(self) -> None:
        def failing() -> Iterator[bytes]:
            yield bytes(2 * MEBIBYTE)
            raise ConnectionResetError("the source's")

        self.workspace.write_file("f", "old")
        with self.refused(ConnectionResetError):
            self.workspace.write_file("f", failing())
        for wrong in [io.StringIO("text"), None, 5, {}]:
            with self.refused(TypeError):
                self.workspace.write_file("f", wrong)
        self.assertEqual(self.workspace.read_text("f"), "old")

    def test_a_large_file_goes_both_ways_in_little_memory(self) -> None:
        sent = hashlib.sha256()
        received = hashlib.sha256()

        def pieces() -> Iterator[bytes]:
            for number in range(24):
                piece = bytes([number]) * MEBIBYTE
                sent.update(piece)
                yield piece

        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.workspace.write_file("large", pieces())
        with self.workspace.open_file("large") as download:
            self.assertEqual(download.size, 24 * MEBIBYTE)
            start = download.read(300_001)
            self.assertEqual(len(start), 300_001)
            received.update(start)
            for piece in download:
                received.update(piece)
        self.assertEqual(received.digest(), sent.digest())
        self.assertLess(tracemalloc.get_traced_memory()[1], 8 * MEBIBYTE)

    def test_a_download_that_is_left_does_not_disturb_the_next_call(self) -> None:
        self.workspace.write_file("f", bytes(MEBIBYTE))
        with self.workspace.open_file("f") as download:
            download.read(1)
        with self.refused(ValueError):
            download.read()
        self.assertEqual(self.workspace.stat("f").size, MEBIBYTE)

    def test_a_refusal_that_comes_during_an_upload_is_raised(self) -> None:
        with self.refused(TooLargeError, status=413):
            self.workspace.write_file("f", bytes(49 * MEBIBYTE))
        with self.refused(UnauthorizedError, status=401):
            self.connect(shared_server().url, "wrong").workspace("a").write_file("f", endless())
        self.workspace.create(quota="2MB")
        with self.refused(NoSpaceError, status=507, code="ENOSPC"):
            self.workspace.write_file("f", endless())

    def test_a_tree_goes_out_and_in_as_tar(self) -> None:
        self.workspace.write_file("tree/a b/f", "content")
        with self.workspace.open_archive("tree") as download:
            tar = download.read()
        with tarfile.open(fileobj=io.BytesIO(tar)) as archive:
            self.assertIn("./a b/f", archive.getnames())
        self.assertEqual(self.workspace.unpack_archive("copy", io.BytesIO(tar)).path, "/workspace/copy")
        self.assertEqual(self.workspace.read_text("copy/a b/f"), "content")
        with self.refused(TypeError):
            self.workspace.unpack_archive("copy", "tree.tar")


class AsyncFiles(Files):
    asynchronous = True
