from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from editnts.model.errors import FileError
from editnts.training.corpus import Pair, parse_inline, read_pairs

PAIRS = [Pair("We commence, then.", "We start, then."), Pair('"Desist," I said.', '"Stop," I said.')]


def write(folder: Path, name: str, text: str) -> Path:
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", 'We commence, then.\tWe start, then.\n"Desist," I said.\t"Stop," I said.\n'),
        ("a.tsv", 'We\xa0commence, then.\tWe start, then.\r\n\t\r\n"""Desist,"" I said."\t"""Stop,"" I said."'),
        (
            "a.CSV",
            "Our pairs\nid,Simple sentence,COMPLEX_TEXT\n"
            '1,"We start, then.","We commence,\nthen."\n2,"""Stop,"" I said.","""Desist,"" I said."\n',
        ),
        ("a.csv", 'We commence, then.;We start, then.\n"""Desist,"" I said.";"""Stop,"" I said."\n'),
        (
            "a.jsonl",
            '{"Source": "We commence, then.", "target": "We start, then.", "id": 1}\n\n'
            '{"simple": "\\"Stop,\\" I said.", "complex": "\\"Desist,\\" I said."}\n',
        ),
        (
            "newsela.aligned.sents.txt",
            'DOC1\tV0\tV1\tWe commence, then.\tWe start, then.\r\n\nDOC12\tV1\tV4\t"Desist," I said.\t"Stop," I said.',
        ),
        ("a.txt", '\ufeffWe {commence|start}, then.\n\n"{Desist|Stop}," I said.\n'),
    ],
)
def test_every_form_gives_the_same_pairs(tmp_path: Path, name: str, text: str) -> None:
    assert read_pairs(write(tmp_path, name, text)) == PAIRS


def test_quotes_in_unquoted_tsv_never_join_rows(tmp_path: Path) -> None:
    path = write(tmp_path, "a.tsv", '"One\tTwo\nThree"\tFour\n')
    assert read_pairs(path) == [Pair('"One', "Two"), Pair('Three"', "Four")]


def test_parallel_files_match_line_for_line(tmp_path: Path) -> None:
    source = write(tmp_path, "a.src", "One\n\nThree\n\n")
    assert read_pairs(source, write(tmp_path, "a.dst", "1\n\n\n")) == [Pair("One", "1"), Pair("Three", "")]
    assert read_pairs(source) == [Pair("One", "1"), Pair("Three", "")]
    with pytest.raises(FileError, match=r"there is no b\.simple beside it"):
        read_pairs(write(tmp_path, "b.complex", "One\n"))
    with pytest.raises(FileError, match=r"a\.dst: has 2 lines, but .*a\.src has 3"):
        read_pairs(source, write(tmp_path, "a.dst", "1\n3\n"))
    with pytest.raises(FileError, match="needs one"):
        read_pairs(write(tmp_path, "a.en", "One\n"), format="parallel")


def test_a_stated_format_wins_over_the_suffix(tmp_path: Path) -> None:
    assert read_pairs(write(tmp_path, "a.txt", "One\t1\n"), format="tsv") == [Pair("One", "1")]
    assert read_pairs(write(tmp_path, "a.txt", "One\n"), format="inline") == [Pair("One", "One")]


def test_inline_edits_point_into_the_source() -> None:
    assert parse_inline("{Kindly |}go{| home}{; then|. Then} rest") == (
        "Kindly go; then rest",
        [(0, 7, ""), (9, 9, " home"), (9, 15, ". Then")],
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "a\tb\nc d\n", "line 2: expected 2 columns and found 1"),
        ("a.tsv", "1\ta\tb\n", "line 1: expected 2 columns and found 3"),
        ("a.tsv", "source\tcomplex\tsimple\n", "line 1: the columns .* mean the same"),
        ("a.tsv", "source\ttarget\n", "holds no pairs"),
        ("a.jsonl", '\n{"source": "a"\n', "line 2: not one JSON value"),
        ("a.jsonl", "[" * 100_000, "line 1: not one JSON value"),
        ("a.jsonl", '{"source": "a", "source": "b", "target": "c"}', "line 1: .*a key is repeated"),
        ("a.jsonl", '{"source": "a", "input": "b", "target": "c"}', "line 1: the keys .* mean the same"),
        ("a.jsonl", '{"source": "a"}', "line 1: expected the keys"),
        ("a.jsonl", '["a", "b"]', "line 1: expected an object"),
        ("a.jsonl", '{"source": "a", "target": null}', 'line 1: "target" must be a string'),
        ("a.jsonl", '{"source": "\\ud800", "target": "b"}', "line 1: .*lone surrogate"),
        ("a.txt", "{a|b}\n{a|b|c}\n", "line 2: a brace"),
        ("a.txt", "{a|{b|c}}\n", "line 1: a brace"),
        ("a.txt", "a\tb\n", "line 1: has a tab"),
        ("a.txt", "One side only.\n", "has no .* edit"),
        ("a.dat", "a\tb\n", "the name does not tell the format"),
    ],
    ids=lambda value: value[:30],
)
def test_errors_name_the_file_and_line(tmp_path: Path, name: str, text: str, message: str) -> None:
    with pytest.raises(FileError, match=f"{name}[,:] {message}"):
        read_pairs(write(tmp_path, name, text))


PIECES = [*'{}[]|:,;\t"\n\r a1', '"source"', '"target"', "source", "target", "a\tb\n", "{a|b}", "null"]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    suffix=st.sampled_from([".tsv", ".csv", ".jsonl", ".txt", ".tsv.xz", ".txt.gz"]),
    data=st.binary() | st.lists(st.sampled_from(PIECES), max_size=25).map(lambda pieces: "".join(pieces).encode()),
)
def test_any_file_gives_pairs_or_a_file_error(
    tmp_path_factory: pytest.TempPathFactory, suffix: str, data: bytes
) -> None:
    path = tmp_path_factory.getbasetemp() / f"pairs{suffix}"
    path.write_bytes(data)
    with suppress(FileError):
        assert read_pairs(path)
