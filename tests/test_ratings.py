from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from editnts.model.errors import FileError, InputError
from editnts.training.ratings import read_ratings, share, write_sheets

SOURCES = ["We commence.", "Do not ingest it.", "It is fine.", "He resides here."]
SYSTEMS = {
    "careful": ["We start.", "Do not ingest it.", "It is fine.", "He lives here."],
    "rash": ["we start .", "Eat it.", "it is fine .", "He live here."],
}
MARKS = {"We start.": "1 1 1", "Eat it.": "1 0 1", "He lives here.": "1 1 0", "He live here.": "0 1 1"}


def answers(folder: Path) -> list[str]:
    sheets = write_sheets(SOURCES, SYSTEMS, folder, seed=1, blocks_per_sheet=2)
    rows = (line.partition(" ") for sheet in sheets for line in sheet.read_text().splitlines() if line)
    return [f"{name} {MARKS[text]}" for name, _, text in rows if name != "SOURCE"]


def test_sheets_show_each_changed_output_once_and_name_no_system(tmp_path: Path) -> None:
    sheets = [sheet.read_text() for sheet in write_sheets(SOURCES, SYSTEMS, tmp_path / "a", 1, 2)]
    assert [sheet.count("SOURCE") for sheet in sheets] == [2, 1]
    text = "".join(sheets).lower()
    assert text.count("we start") == 1
    assert not any(word in text for word in ("fine", *SYSTEMS))
    assert sheets == [sheet.read_text() for sheet in write_sheets(SOURCES, SYSTEMS, tmp_path / "b", 1, 2)]
    assert sheets != [sheet.read_text() for sheet in write_sheets(SOURCES, SYSTEMS, tmp_path / "c", 2, 2)]


@pytest.mark.parametrize("separator", [" ", "\t", ",", "; "])
def test_shares_are_of_all_sentences(tmp_path: Path, separator: str) -> None:
    lines = [line.replace(" ", separator) for line in ["ID G M S", *answers(tmp_path)]]
    (tmp_path / "answers-01.txt").write_text("\n".join(lines[:3]))
    (tmp_path / "answers-02.txt").write_text("\n\n".join(["# second half", *lines[2:]]))
    reports = read_ratings(tmp_path)
    assert {
        system: [part.percent for part in (rated.improved, rated.harmed, rated.meaning_changed, rated.unchanged)]
        for system, rated in reports.items()
    } == {"careful": [25, 0, 0, 50], "rash": [25, 50, 25, 25]}
    assert {(harm.source, harm.output) for harm in reports["rash"].harms} == {
        ("Do not ingest it.", "Eat it."),
        ("He resides here.", "He live here."),
    }


def test_a_spreadsheets_header_picks_the_columns(tmp_path: Path) -> None:
    lines = answers(tmp_path)
    (tmp_path / "answers.csv").write_text("\n".join(lines))
    expected = read_ratings(tmp_path)
    rows = [f"{s};a note;{m},0;{g}.0;{name}" for name, g, m, s in map(str.split, lines)]
    (tmp_path / "answers.csv").write_text("\n".join(["Round 1;;;;", rows[0], "S;Note;M;G;ID", *rows[1:]]))
    assert read_ratings(tmp_path) == expected
    (tmp_path / "answers.csv").write_text(f"id,G,M,S,minutes\n{lines[0].split()[0]},1,,1,0")
    with pytest.raises(FileError, match="line 2: expected `id G M S`"):
        read_ratings(tmp_path)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("", r"lack 1 of 4 ids: r\d+ \(sheet-02.txt\)"),
        ("r1 1 1 1", "line 4: no sheet has the id r1"),
        ("{first} 1 1", "line 4: expected `id G M S`"),
        ("{first} 1 1 2", "line 4: expected `id G M S`"),
        ("{first} 0 0 0", "line 4: .* has other marks in .*line 1"),
    ],
)
def test_bad_answers_are_refused(tmp_path: Path, last: str, message: str) -> None:
    lines = answers(tmp_path)
    (tmp_path / "answers.txt").write_text("\n".join([*lines[:-1], last.format(first=lines[0].split()[0])]))
    with pytest.raises(FileError, match=message):
        read_ratings(tmp_path)


def test_a_key_is_never_replaced_and_a_damaged_one_is_named(tmp_path: Path) -> None:
    answers(tmp_path)
    with pytest.raises(FileError, match="already holds ratings"):
        answers(tmp_path)
    (tmp_path / "key.json").write_text("{}")
    with pytest.raises(FileError, match=r"key\.json: not a key"):
        read_ratings(tmp_path)


def test_systems_must_cover_the_sources(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="short has 1 outputs for 4"):
        write_sheets(SOURCES, {"short": ["One."]}, tmp_path)


def test_wilson_intervals() -> None:
    assert (share(50, 100).low, share(50, 100).high) == pytest.approx((40.38, 59.62), abs=0.01)
    assert (share(0, 10).low, share(0, 10).high) == pytest.approx((0, 27.75), abs=0.01)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(data=st.binary() | st.text('r01 ,#"\n').map(str.encode))
def test_any_answers_give_a_report_or_a_file_error(tmp_path_factory: pytest.TempPathFactory, data: bytes) -> None:
    folder = tmp_path_factory.getbasetemp() / "ratings"
    if not folder.exists():
        answers(folder)
    (folder / "answers.txt").write_bytes(data)
    with suppress(FileError):
        read_ratings(folder)
