"""The command, over an engine that knows one swap."""

import io
import json
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import pytest

from editnts.cli import main
from editnts.cli.findings import findings
from editnts.model.errors import InputError
from editnts.model.options import Options
from editnts.model.result import Edit, Result


class Outcome(NamedTuple):
    status: object
    out: bytes
    err: str


Run = Callable[..., Outcome]


def swap(text: str) -> Result:
    edits = []
    for match in re.finditer(r"(commence)|(?:(?!commence).)+", text, re.DOTALL):
        edits.append(
            {"op": "DELETE" if match[1] else "KEEP", "text": match[0], "start": match.start(), "end": match.end()}
        )
        if match[1]:
            edits.append({"op": "ADD", "text": "start", "start": match.end(), "end": match.end()})
    for edit in edits:
        if edit["op"] != "KEEP":
            edit["change"] = edit["end"]
    grades = {"before": {"fkgl": None}, "after": {"fkgl": None}}
    plain = text.replace("commence", "start")
    return Result.model_validate(
        {"text": plain, "edits": edits, "sentences": [], "readability": grades, "model": "one"}
    )


@pytest.fixture
def calls(monkeypatch: pytest.MonkeyPatch) -> list[Any]:
    """The engine's arguments, and then the options of each call."""
    seen: list[Any] = []

    class Engine:
        def __init__(self, model: str | None, device: str, critic: str | None) -> None:
            if critic == "needs-torch":
                raise ModuleNotFoundError(name="torch")
            if critic == "broken":
                raise RuntimeError("a fault of ours")
            seen.append((model, device, critic))

        def simplify(self, texts: Sequence[str], options: Options, progress: Any) -> list[Result]:
            if "too deep" in texts:
                raise InputError("markup is too deep")
            seen.append(options)
            if progress:
                progress(sum(map(len, texts)))
            return [swap(text) for text in texts]

    monkeypatch.setitem(sys.modules, "editnts.model.engine", SimpleNamespace(Engine=Engine))
    return seen


@pytest.fixture
def run(
    calls: list[Any], tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsysbinary: pytest.CaptureFixture[bytes]
) -> Run:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    for name in ("NO_COLOR", "EDITNTS_MODEL", "EDITNTS_DEVICE", "EDITNTS_CRITIC", "EDITNTS_GLOSSARY"):
        monkeypatch.delenv(name, raising=False)

    def run(command: str, stdin: bytes = b"", terminal: bool = False) -> Outcome:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        for stream in (sys.stdout, sys.stderr):
            monkeypatch.setattr(stream, "isatty", lambda: terminal)
        with pytest.raises(SystemExit) as stop:
            main(command.split())
        out, err = capsysbinary.readouterr()
        return Outcome(stop.value.code, out, err.decode())

    return run


def write(files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())


def test_version(run: Run) -> None:
    assert re.fullmatch(rb"editnts \d\S+\s+", run("--version").out)


@pytest.mark.parametrize("text", ["", "\ufeffWe commence.\r\n\r\n\x1b[1mCafé\r", "We commence."])
def test_a_pipe_gets_every_untouched_byte(run: Run, text: str) -> None:
    write({"a.txt": text})
    expected = (0, text.replace("commence", "start").encode(), "")
    assert run("simplify", text.encode()) == run("simplify a.txt") == expected


def test_a_terminal_gets_a_diff_and_obeys_nothing_in_the_text(run: Run, monkeypatch: pytest.MonkeyPatch) -> None:
    text = b"[red]We[/] commence\x1b[2J\r\n"
    assert run("simplify", text, True).out == b"[red]We[/] \x1b[9;31mcommence\x1b[0m\x1b[4;32mstart\x1b[0m\\x1b[2J\n"
    monkeypatch.setenv("NO_COLOR", "1")
    assert run("simplify", text, True).out == b"[red]We[/] [-commence-]{+start+}\\x1b[2J\n"


def test_progress_shows_only_for_long_work_on_a_terminal(run: Run) -> None:
    assert "100%" in run("simplify", b"word " * 1000, terminal=True).err
    assert run("simplify", b"word " * 1000).err == run("simplify", b"word", terminal=True).err == ""


def test_flags_and_variables_reach_the_engine(run: Run, calls: list[Any], monkeypatch: pytest.MonkeyPatch) -> None:
    write({"house.csv": "oedema,swelling\n"})
    for name, value in {"MODEL": "mine", "DEVICE": "cuda", "CRITIC": "judge", "GLOSSARY": "house.csv"}.items():
        monkeypatch.setenv(f"EDITNTS_{name}", value)
    run(
        "simplify --device cpu --format lines --level light --add 2 --keep 3 --delete 4 --beam-size 5 "
        "--protect a --protect b --alternatives 2 --program --offsets utf16 --json"
    )
    assert calls[0] == ("mine", "cpu", "judge")
    assert calls[1].model_dump() == {
        "format": "lines",
        "level": "light",
        "weights": {"add": 2, "keep": 3, "delete": 4},
        "beam_size": 5,
        "protect": ["a", "b"],
        "glossary": {"oedema": "swelling"},
        "alternatives": 2,
        "program": True,
        "offsets": "utf16",
    }


def test_a_folder_gives_a_json_line_for_each_document(run: Run, calls: list[Any]) -> None:
    write(dict.fromkeys(["d/a.MD", "d/b/c.html", "d/e.txt", "d/f.png", "d/.git/g.txt"], "We commence.\u2028"))
    replies = [json.loads(line) for line in run("simplify d d/e.txt --json").out.decode().splitlines()]
    assert [Path(reply["file"]).name for reply in replies] == ["a.MD", "c.html", "e.txt"]
    assert Result.model_validate(replies[0]) == swap("We commence.\u2028")
    assert [options.format for options in calls[1:]] == ["markdown", "html", "text"]


@pytest.mark.parametrize(
    ("arguments", "written"),
    [
        ("d -o out", ["a.md", "b/a.md"]),
        ("d/a.md d/b/a.md -o out", ["a.md", "b/a.md"]),
        ("d/b/a.md -o out/", ["a.md"]),
        ("d/a.md -o out/new.md", ["new.md"]),
        ("d --json -o out", ["a.md.json", "b/a.md.json"]),
    ],
)
def test_output_mirrors_the_tree(run: Run, arguments: str, written: list[str]) -> None:
    write({"d/a.md": "We commence.", "d/b/a.md": "We commence."})
    assert run(f"simplify {arguments}") == (0, b"", "")
    files = sorted(path for path in Path("out").rglob("*") if path.is_file())
    assert files == [Path("out", name) for name in written]
    assert all("We start." in file.read_text() for file in files)


@pytest.mark.parametrize("arguments", ["d -o d", "d -o d/b", "d/a.md -o link.md", "d/a.md -o d/new/../a.md"])
def test_an_input_is_never_overwritten(run: Run, arguments: str) -> None:
    write({"d/a.md": "We commence.", "d/b/a.md": "We commence."})
    Path("link.md").hardlink_to("d/a.md")
    outcome = run(f"simplify {arguments}")
    assert outcome.status == 2 and "never overwritten" in outcome.err
    assert [file.read_text() for file in Path("d").rglob("*.md")] == ["We commence."] * 2


def test_bad_files_are_named_and_the_others_are_done(run: Run) -> None:
    write({"deep.html": "too deep", "good.txt": "We commence."})
    Path("old.txt").write_bytes(b"caf\xe9")
    status, out, err = run("simplify old.txt gone.txt deep.html good.txt")
    assert (status, out) == (2, b"We start.")
    assert [re.split("[:,] ", line)[1] for line in err.splitlines()] == ["old.txt", "gone.txt", "deep.html"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("simplify --add 0", "weights.add"),
        ("simplify --keep nan", "weights.keep"),
        ("simplify --program", "add --json"),
        ("simplify --glossary gone.csv", "gone.csv: No such file"),
        ("simplify empty", "empty: holds no .txt"),
        ("simplify -o empty", "standard input has no name"),
        ("simplify -o t.source/a.txt", "cannot be written"),
        ("simplify --critic needs-torch", 'pip install ".[train]"'),
        ("evaluate gone", "gone.source: no such file"),
        ("evaluate t --outputs t.ref.0 --level light", "--level is for a model"),
        ("evaluate t --save t.ref.0", "never overwritten"),
        ("rate sheets t.source t.ref.0 t.ref.0 -o r", "two systems are called"),
        ("rate sheets t.source t.ref.0 -o t.source/r", "t.source"),
        ("rate report empty", "key.json: No such file"),
    ],
)
def test_an_error_is_one_line_and_status_2(run: Run, command: str, message: str) -> None:
    write({"t.source": "We commence.\n", "t.ref.0": "We start.\n"})
    Path("empty").mkdir()
    status, out, err = run(command)
    assert (status, out, len(err.splitlines())) == (2, b"", 1)
    assert message in err


def test_a_bundle_and_its_saved_outputs_score_the_same(
    run: Run, calls: list[Any], monkeypatch: pytest.MonkeyPatch
) -> None:
    write({"t.source": "We commence at ten.\nIt is fine.\n", "t.ref.0": "We start at ten.\nIt is fine.\n"})
    monkeypatch.setenv("EDITNTS_MODEL", "mine")
    scores = json.loads(run("evaluate t --level strong --json --save out.txt").out)
    assert (calls[1].format, calls[1].level, scores["add"], scores["unchanged"]) == ("lines", "strong", 100, 50)
    assert json.loads(run("evaluate t --outputs out.txt --json").out) == scores
    assert f"{scores['sari']:.2f}".encode() in run("evaluate t --outputs out.txt").out


def test_rating_from_sheets_to_report(run: Run) -> None:
    write({"source.txt": "We commence.\n", "a.txt": "We stop.\n"})
    assert run("rate sheets source.txt ours=a.txt source.txt -o r").status == 0
    name = Path("r/sheet-01.txt").read_text().splitlines()[1].split()[0]
    write({"r/answers-01.txt": f"{name} 1 0 1\n"})
    reports = json.loads(run("rate report r --json").out)
    assert (reports["ours"]["harmed"]["count"], reports["source"]["unchanged"]["count"]) == (1, 1)
    assert b"output: We stop." in run("rate report r --harms").out


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("We begin.\n", []),
        ("\ufeffcommence", ["1:1"]),
        ("One.\r\n\r\n😀 commence, commence\r\n", ["3:3", "3:13"]),
        ("a\rb\u2028\fc\n\tcommence", ["3:2"]),
    ],
)
def test_check_gives_lines_and_columns(run: Run, text: str, places: list[str]) -> None:
    write({"a.md": text})
    for name, outcome in {
        "a.md": run("simplify --check a.md"),
        "<stdin>": run("simplify --check", text.encode()),
    }.items():
        lines = "".join(f'{name}:{place}: Replace "commence" with "start"\n' for place in places)
        assert outcome == (1 if places else 0, lines.encode(), "")


def test_check_reads_folders_writes_nothing_and_puts_errors_first(run: Run) -> None:
    files = {"docs/a.html": "<p>commence", "docs/b.txt": "fine", "docs/c/d.md": "# commence"}
    write(files)
    status, out, _ = run("simplify --check docs")
    assert (status, re.findall(rb"^\S+", out, re.MULTILINE)) == (1, [b"docs/a.html:1:4:", b"docs/c/d.md:1:3:"])
    assert {str(path): path.read_text() for path in Path().rglob("*.*")} == files
    assert run("simplify --check docs missing.txt")[:2] == (2, out)


@pytest.mark.parametrize("flag", ["--output out", "--json", "--alternatives 1", "--program", "--offsets utf16"])
def test_check_refuses_flags_of_other_outputs(run: Run, flag: str) -> None:
    message = f"editnts: --check only lists suggestions, so it cannot go with {flag.split()[0]}\n"
    assert run(f"simplify --check {flag}", b"commence") == (2, b"", message)


def test_a_finding_is_one_line_that_a_terminal_cannot_obey() -> None:
    edits = [
        Edit(op="KEEP", text="We", start=0, end=2),
        Edit(op="DELETE", text=" (\x1b[2J\r\nnow\u202e)", start=2, end=15, change=0),
    ]
    assert list(findings("a\n\x07", "".join(edit.text for edit in edits), edits)) == [
        r'a\n\x07:1:4: Delete "(\x1b[2J now\u202e)"'
    ]


def test_a_crash_never_passes_for_findings(run: Run) -> None:
    outcome = run("simplify --check --critic broken", b"We commence.")
    assert outcome.status == 2
    assert "RuntimeError: a fault of ours" in outcome.err
