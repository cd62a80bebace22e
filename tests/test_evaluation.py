import os
import re
from pathlib import Path

import pytest

from editnts.model.errors import FileError
from editnts.training.evaluation import read_set

DATA = os.environ.get("EDITNTS_DATA")


@pytest.fixture
def prefix(tmp_path: Path) -> Path:
    for suffix in ("source", "ref.0", "ref.1", "ref.1.bak"):
        (tmp_path / f"v1.test.{suffix}").write_text(f"{suffix} one\n{suffix} two\n\n")
    return tmp_path / "v1.test"


@pytest.mark.parametrize("ending", ["", ".", ".source"])
def test_a_set_is_named_by_its_prefix(prefix: Path, ending: str) -> None:
    found = read_set(f"{prefix}{ending}")
    assert found.sources == ["source one", "source two"]
    assert found.references == [["ref.0 one", "ref.0 two"], ["ref.1 one", "ref.1 two"]]


@pytest.mark.parametrize(
    ("text", "message"), [("one\n", r"ref\.1: has 1 lines"), ("\ntwo\n", r"ref\.1, line 1: is empty")]
)
def test_a_reference_must_cover_every_sentence(prefix: Path, text: str, message: str) -> None:
    Path(f"{prefix}.ref.1").write_text(text)
    with pytest.raises(FileError, match=message):
        read_set(prefix)


def test_missing_files_are_named(tmp_path: Path) -> None:
    with pytest.raises(FileError, match=r"test\.source: no such file"):
        read_set(tmp_path / "test")
    (tmp_path / "test.source").write_text("one\n")
    with pytest.raises(FileError, match=r"test\.ref\.0: no such file"):
        read_set(tmp_path / "test")


@pytest.mark.skipif(not DATA, reason="EDITNTS_DATA does not name the data folder")
@pytest.mark.parametrize(("name", "columns"), [("asset", slice(0, 5)), ("turk", slice(5, 10))])
def test_the_published_systems_get_easses_scores(name: str, columns: slice) -> None:
    data = Path(str(DATA))
    folder = data / "eval" if (data / "eval").is_dir() else data
    table = re.findall(r"^\| ([^|]+) ((?:\| [\d.]+ ){10})\|$", (folder / "README.md").read_text("utf-8"), re.MULTILINE)
    assert len(table) > 10
    found = read_set(folder / name / "test")
    for system, cells in table:
        copies = system == "Copy the input"
        scores = found.score(found.sources if copies else found.read_outputs(folder / "published" / f"{system}.txt"))
        expected = [float(cell) for cell in cells.split("|")[1:]][columns]
        figures = [scores.sari, scores.add, scores.keep, scores.delete, scores.bleu]
        assert figures == pytest.approx(expected, abs=0.01), system
