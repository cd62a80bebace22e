import gzip
import io
import zipfile

import numpy as np
import pytest

from editnts.cli import main
from editnts.model.errors import FileError, InputError
from editnts.training.vectors import read_vectors, train_vectors, write_vectors

GLOVE = "the 1 2\nParis 3 4\nCat 9 9\n. . . 0 0\ncat 5 6\nPARIS 9 9\nother 7 8\n"
WANTED = ["the", "paris", "cat", ".", "absent"]
FOUND = {"the": [1, 2], "paris": [3, 4], "cat": [5, 6]}
SENTENCES = [f"the {animal} sat on the mat".split() for animal in ("cat", "dog", "hen")] * 20


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("glove.txt"), GLOVE)
    return data.getvalue()


def binary(count=6):
    rows = [line.split() for line in GLOVE.splitlines() if line[0] != "."]
    body = b"".join(word.encode() + b" " + np.array(values, "float32").tobytes() + b"\n" for word, *values in rows)
    return b"%d 2\n" % count + body


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("glove.txt", GLOVE.encode()),
        ("word2vec.vec", f"7 2\n{GLOVE}".encode()),
        ("windows.txt", f"\ufeff7 2\n\n{GLOVE}\n".replace("\n", " \r\n").encode()),
        ("tabs.txt.gz", gzip.compress(GLOVE.replace(" ", "\t").encode())),
        ("no-break-spaces.vec", f"{GLOVE}the\xa0 8 8\n\xa0cat 8 8\nthe\xa010 8 8\n".encode()),
        ("news.bin", binary()),
        ("NEWS.BIN.GZ", gzip.compress(binary())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_form_gives_the_wanted_words_and_prefers_their_own_case(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert {word: vector.tolist() for word, vector in read_vectors(tmp_path / name, WANTED, 2).items()} == FOUND


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", b"other 1 2 3\nthe 1 2 3\n", "line 1: expected a word and 2 numbers, not 3"),
        ("a.txt", b"the 1 2\ncat 1 x\n", "line 2: expected a word and 2 numbers, not 1"),
        ("a.txt", b"9 300\n", "have 300 dimensions, and the recipe needs 2"),
        ("a.bin", b"9 300\n", "have 300 dimensions, and the recipe needs 2"),
        ("a.txt", b"the 1 nan\n", "not a finite number"),
        ("a.txt", b"other 1 2\n", "none of the 5 words"),
        ("a.txt", binary(), "needs .bin in its name"),
        ("a.zip", zipped(), "a zip archive, so unpack it"),
        ("a.txt", GLOVE.encode("utf-16"), "must be UTF-8"),
        ("a.csv", b"the,1,-2\n", "part them by spaces"),
        ("a.txt", b"the 1,5 2,5\n", "decimals with a point"),
        ("a.bin", GLOVE.encode(), "not word2vec's binary form"),
        ("a.bin", binary(count=7), "unexpected end"),
        ("a.txt.gz", GLOVE.encode(), "Not a gzipped file"),
        ("a.txt", None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, data, message):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(FileError, match=f"{name}.*{message}"):
        read_vectors(tmp_path / name, WANTED, 2)


@pytest.mark.parametrize("name", ["own.txt", "own.bin.gz"])
def test_the_seed_fixes_trained_vectors_and_they_read_back(tmp_path, name):
    first, again, other = (train_vectors(SENTENCES, 8, seed) for seed in (1, 1, 2))
    write_vectors(first, tmp_path / name)
    assert np.array_equal(read_vectors(tmp_path / name, ["cat"], 8)["cat"], again["cat"])
    assert not np.allclose(first["cat"], other["cat"])


def test_too_little_text_is_refused():
    with pytest.raises(InputError, match="too little text"):
        train_vectors([["one"]], 8, 0)


def test_the_command_leaves_out_held_out_sentences(tmp_path):
    held = [f"The zebra sat {place}." for place in ("here", "there", "down")]
    rows = [f"The cat sat {place}.\t{line}\n" for place, line in zip(("up", "by", "on"), held, strict=True)]
    (tmp_path / "pairs.tsv").write_text("".join(rows))
    (tmp_path / "held.txt").write_text("\n".join(held))
    flags = ["--size", "4", "--held-out", str(tmp_path / "held.txt"), "-o", str(tmp_path / "out.txt")]
    with pytest.raises(SystemExit, match="0"):
        main(["vectors", str(tmp_path / "pairs.tsv"), *flags])
    assert set(read_vectors(tmp_path / "out.txt", ["cat", "zebra"], 4)) == {"cat"}
