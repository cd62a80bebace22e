import csv
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from editnts.cli import main
from editnts.model.errors import FileError
from editnts.training.ratings_csv import read_raters, write_sheet
from editnts.training.ratings_key import read_key
from editnts.training.ratings_means import read_means

SOURCES = ["We commence, then; we halt.", '"Do not ingest it.', "The café is fine."]
SYSTEMS = {
    "careful": ["We start, then; we stop.", '"Do not eat it.', "The café is fine."],
    "rash": ["We start.", "Eat it.", "the café is fine ."],
}
# Fluency, adequacy, simplicity, changes, correct and type.
MARKS = {
    "We start, then; we stop.": ["5", "5", "4", "2", "2", "1"],
    '"Do not eat it.': ["4", "4.5", "3", "1", "1", "1"],
    "The café is fine.": ["3", "4", "2", "", "", ""],
    "We start.": ["5", "2", "5", "3", "1", "3"],
    "Eat it.": ["4", "", "5", "1", "0", "5"],
}


def rows_of(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **options))


def filled(folder, scale=5):
    header, *rows = rows_of(write_sheet(SOURCES, SYSTEMS, folder, scale)[0])
    return [header, *([*row[:3], *MARKS[row[2]], ""] for row in rows)]


def saved(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue().encode()


def edited(rows, output, marks):
    return [[*row[:3], *marks, ""] if row[2] == output else row for row in rows]


def test_raters_get_each_distinct_output_once_and_nothing_that_names_a_system(tmp_path):
    files = write_sheet(SOURCES, SYSTEMS, tmp_path / "a")
    assert set(files) == set(files[0].parent.iterdir())
    assert not any(system in file.read_text() for file in files for system in SYSTEMS)
    assert sorted(row[2] for row in rows_of(files[0])[1:]) == sorted(MARKS)
    assert rows_of(files[0]) == rows_of(write_sheet(SOURCES, SYSTEMS, tmp_path / "b")[0])
    firsts = {rows_of(write_sheet(SOURCES, SYSTEMS, tmp_path / str(seed), seed=seed)[0])[1][2] for seed in range(30)}
    assert firsts == set(MARKS)
    with pytest.raises(FileError, match="already holds ratings"):
        write_sheet(SOURCES, SYSTEMS, tmp_path / "a")


def test_formulas_stay_text_and_read_back(tmp_path):
    texts = ["=1+1", "+44 is the code", "-5 is cold", "@home", "\t=SUM(A1)", "a;=2+2"]
    sheet, _ = write_sheet(texts, {"copy": texts}, tmp_path)
    header, *rows = rows_of(sheet)
    assert {row[2] for row in rows} == {"'=1+1", "'+44 is the code", "'-5 is cold", "'@home", "'=SUM(A1)", "a; =2+2"}
    assert all(row[1] == row[2] for row in rows)
    sheet.write_bytes(saved([header, *([*row[:3], "4"] for row in rows)]))
    copy = read_means(tmp_path).systems["copy"]
    assert (copy.fluency.mean, copy.fluency.sentences, copy.changes, copy.types) == (4, 6, None, None)


def test_one_rater(tmp_path):
    (tmp_path / "a.csv").write_bytes(saved(filled(tmp_path)))
    careful, rash = read_means(tmp_path).systems.values()
    assert (careful.fluency.mean, careful.adequacy.mean, careful.simplicity.mean) == (4, 4.5, 3)
    assert careful.average.mean == pytest.approx(11.5 / 3)
    assert (rash.adequacy.mean, rash.adequacy.sentences, rash.average.sentences) == (3, 2, 2)
    assert (careful.total_changes, careful.changes.mean, careful.correct_percent.mean) == (3, 1, 100)
    assert (rash.total_changes, rash.correct_percent.mean) == (4, pytest.approx(25))
    assert [part.count for part in rash.types.values()] == [0, 1, 1, 0, 1, 0]


def test_raters_are_merged_for_each_output_and_a_third_settles_the_counts(tmp_path):
    rows = filled(tmp_path)
    disputed = next(row for row in rows if row[2] == "We start.")
    (tmp_path / "a.csv").write_bytes(saved(rows))
    (tmp_path / "b.csv").write_bytes(saved(edited([rows[0], disputed], "We start.", "222604")))
    means = read_means(tmp_path)
    rash = means.systems["rash"]
    assert (means.raters, means.disputed) == ({"a.csv": 5, "b.csv": 1}, [disputed[0]])
    assert (rash.fluency.mean, rash.fluency.sentences, rash.total_changes) == (3.5, 3, 5.5)
    assert (rash.types[3].count, rash.types[4].count) == (0.5, 0.5)
    (tmp_path / "c.csv").write_bytes(saved([rows[0], disputed]))
    means = read_means(tmp_path)
    assert (means.disputed, means.systems["rash"].total_changes, means.systems["rash"].types[3].count) == ([], 4, 1)


def test_intervals_match_the_normal_one_on_many_sentences(tmp_path):
    texts = [f"Line {number}." for number in range(400)]
    sheet, _ = write_sheet(texts, {"copy": texts}, tmp_path)
    header, *rows = rows_of(sheet)
    for name in "ab":
        marked = ([*row[:3], 2 + place % 2 * 2] for place, row in enumerate(rows))
        (tmp_path / f"{name}.csv").write_bytes(saved([header, *marked]))
    fluency = read_means(tmp_path).systems["copy"].fluency
    assert (fluency.low, fluency.mean, fluency.high) == pytest.approx((3 - 1.96 / 20, 3, 3 + 1.96 / 20), abs=0.012)


def with_commas(rows):
    return [[cell.replace("4.5", "4,5") for cell in row] for row in rows]


SAVED = {
    "semicolons and decimal commas": lambda rows: saved(with_commas(rows), delimiter=";"),
    "quoted decimal commas": lambda rows: saved(with_commas(rows)),
    "unquoted tabs": lambda rows: "\r".join(map("\t".join, rows)).encode(),
    "a separator line": lambda rows: b"\xef\xbb\xbfsep=;\r\n" + saved(rows, delimiter=";"),
    "a code page": lambda rows: saved(rows).decode().encode("cp1252"),
    "titles and totals": lambda rows: saved([["Round 1", "", "by me", "2"], [], *rows, ["Mean", "", "", "4.2"]]),
    "the header sorted down": lambda rows: saved(sorted(rows, reverse=True)),
    "columns reversed": lambda rows: saved(["", *reversed(row)] for row in rows),
    "no texts": lambda rows: saved([row[0], *row[3:]] for row in rows),
    "capitals": lambda rows: saved([cell.upper() for cell in row] for row in rows),
    "n/a": lambda rows: saved([cell or "N/A" for cell in row] for row in rows),
    "short rows": lambda rows: "\n".join("\t".join(row).rstrip() for row in rows).encode(),
    "long comments": lambda rows: saved([*row[:-1], row[-1] or 'Odd,\n"very"'] for row in rows),
    "pasted twice": lambda rows: saved(rows * 2),
}


@pytest.mark.parametrize("form", SAVED)
def test_copies_read_as_spreadsheets_save_them(tmp_path, form):
    rows = filled(tmp_path)
    (tmp_path / "A.CSV").write_bytes(SAVED[form](rows))
    measures = "fluency", "adequacy", "simplicity", "changes", "correct", "type"
    marks = {row[0]: {m: float(cell) for m, cell in zip(measures, row[3:9], strict=True) if cell} for row in rows[1:]}
    assert read_raters(tmp_path, read_key(tmp_path)) == {"A.CSV": marks}


def test_a_rater_column_parts_one_file(tmp_path):
    header, *rows = filled(tmp_path)
    (tmp_path / "all.csv").write_bytes(saved([["Rater", *header], *([name, *row] for name in "xy" for row in rows)]))
    assert read_means(tmp_path).raters == {"all.csv x": 5, "all.csv y": 5}


REFUSED = {
    r"line \d: fluency is '6', and must be a number from 1 to 5": lambda rows: edited(rows, "Eat it.", "655101"),
    "adequacy is '04.May'": lambda rows: edited(rows, "Eat it.", ["5", "04.May", *"5101"]),
    "type is '3,4', and must be one whole": lambda rows: edited(rows, "Eat it.", [*"55510", "3,4"]),
    "correct is 2, so changes": lambda rows: edited(rows, "Eat it.", "555121"),
    "more cells than the header": lambda rows: edited(rows, "Eat it.", "4555101"),
    "has other marks on line": lambda rows: rows + edited(rows, "Eat it.", "111101"),
    "line 2: this round's sheet has no id ''": lambda rows: [rows[0], ["", *rows[1][1:]]],
    "some columns were sorted alone": lambda rows: [rows[0], [rows[2][0], *rows[1][1:]]],
    "no row names the column id": lambda rows: rows[1:],
    "'flow' holds numbers; call it fluency": lambda rows: [[*rows[0][:3], "flow", *rows[0][4:]], *rows[1:]],
    "two columns are called fluency": lambda rows: [[*rows[0][:-1], "Grammar"], *rows[1:]],
    "holds no marks": lambda rows: rows[:1],
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_copy_is_refused_with_its_cause(tmp_path, message):
    (tmp_path / "a.csv").write_bytes(saved(REFUSED[message](filled(tmp_path))))
    with pytest.raises(FileError, match=message):
        read_means(tmp_path)


def test_another_round_and_a_workbook_are_not_passed_over(tmp_path):
    write_sheet(SOURCES, {"careful": SYSTEMS["careful"]}, tmp_path / "new")
    rows = filled(tmp_path / "old")
    for folder in "new", "old":
        (tmp_path / folder / "a.csv").write_bytes(saved(rows))
    with pytest.raises(FileError, match="has no id"):
        read_means(tmp_path / "new")
    for name in "a.xlsx", "~$a.xlsx", "b.xlsx":
        (tmp_path / "old" / name).write_bytes(b"PK")
    with pytest.raises(FileError, match=r"save it beside this as b\.csv"):
        read_means(tmp_path / "old")


def test_the_command_halves_a_scale_of_ten(tmp_path, monkeypatch, capfd):
    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        assert not stop.value.code
        return capfd.readouterr().out

    monkeypatch.chdir(tmp_path)
    for name, lines in {"sources": SOURCES, **SYSTEMS}.items():
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    sheet = tmp_path / run("rate sheets sources careful rash -o round --scale 10").split()[0]
    header, *rows = rows_of(sheet)
    sheet.write_bytes(saved([header, *([*row[:3], "9"] for row in rows)]))
    assert "fluency 4.50 (4.50-4.50) n=3" in " ".join(run("rate report round").split())
    assert json.loads(run("rate report round --json"))["systems"]["rash"]["fluency"]["mean"] == 4.5


@settings(max_examples=60)
@given(data=st.binary() | st.text('r014 ,;\t"\n').map(str.encode))
def test_any_copy_gives_marks_or_a_file_error(tmp_path_factory, data):
    folder = tmp_path_factory.getbasetemp() / "scales"
    if not folder.exists():
        filled(folder)
    key = read_key(folder)
    (folder / "a.csv").write_bytes(f"id,fluency,changes\n{next(iter(key.outputs))},".encode() + data)
    with suppress(FileError):
        assert all(1 <= marks.get("fluency", 1) <= 5 for marks in read_raters(folder, key)["a.csv"].values())
