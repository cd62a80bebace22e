import gzip
import lzma
from pathlib import Path

import pytest

from editnts.model.errors import FileError
from editnts.model.files import content_suffix, decode, read_aligned, read_lines


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", "é\n\nb\n".encode()),
        ("a.txt", "é\r\n\r\nb".encode("utf-8-sig")),
        ("a.txt", "é\r\rb\r".encode()),
        ("a.txt.xz", lzma.compress("é\n\nb\n".encode())),
        ("a.TXT.GZ", gzip.compress("é\r\n\nb\n".encode("utf-8-sig"))),
    ],
)
def test_every_form_gives_the_same_lines(tmp_path: Path, name: str, data: bytes) -> None:
    (tmp_path / name).write_bytes(data)
    assert read_lines(tmp_path / name) == ["é", "", "b"]
    assert content_suffix(name) == ".txt"


def test_only_real_newlines_end_a_line(tmp_path: Path) -> None:
    (tmp_path / "a").write_bytes("a\u2028b\x0cc\x85d\n".encode())
    assert read_lines(tmp_path / "a") == ["a\u2028b\x0cc\x85d"]


def test_decode_loses_no_byte() -> None:
    data = "a\r\nb\r".encode("utf-8-sig")
    assert decode(data, "a").encode() == data


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", "one\r\né".encode("cp1252"), "a.txt, line 2: not UTF-8"),
        ("a.txt", "one".encode("utf-16"), "a.txt, line 1: not UTF-8"),
        ("a.txt", "one".encode("utf-16-le"), "a.txt: holds NUL"),
        ("a.xz", lzma.compress(b"one")[:-4], "a.xz: not a whole .xz file"),
        ("a.gz", gzip.compress(b"one")[:-4], "a.gz: not a whole .gz file"),
        ("a.gz", b"one", "a.gz: not a whole .gz file"),
        ("a.txt", None, "a.txt: No such file"),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path: Path, name: str, data: bytes | None, message: str) -> None:
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(FileError, match=message):
        read_lines(tmp_path / name)


def test_aligned_files_may_end_in_empty_lines_and_in_nothing_else(tmp_path: Path) -> None:
    (tmp_path / "a").write_text("one\n\nthree\n\n\n")
    assert read_aligned(tmp_path / "a", 4, "b") == ["one", "", "three", ""]
    with pytest.raises(FileError, match="has 3 lines, but b has 2"):
        read_aligned(tmp_path / "a", 2, "b")
