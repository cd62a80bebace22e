from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from editnts.model.errors import FileError
from editnts.model.glossary import read_glossary
from editnts.model.options import parse_options


def read(folder: Path, text: str) -> dict[str, str]:
    (folder / "house.csv").write_bytes(text.encode())
    return read_glossary(folder / "house.csv")


@pytest.mark.parametrize(
    "text",
    [
        'oedema,swelling\nnovel,"new, untried"\nbasically,\n',
        "oedema;swelling\r\nnovel;new, untried\r\n;\r\nbasically;\r\n",
        "\ufeffoedema\tswelling\nnovel\tnew, untried\nbasically\t",
        'oedema , swelling,,\n\nnovel, "new, untried",,\nbasically,,,\nOedema,Swelling\n',
        'House style\n\noedema,swelling\nnovel,"new, untried"\nbasically,\n',
        'House style,\nTERM,Plain English\noedema,swelling\nnovel,"new, untried"\nbasically,\n',
        "Saved;today\n\nUse instead;Note;Avoid\nswelling;a, b;oedema\nnew, untried;;novel\n;;basically\n",
        "sep=;\noedema;swelling\nnovel;new, untried\nbasically;\n",
        ',,\n,oedema,swelling\n,novel,"new, untried"\n,basically,\n',
        '# editnts glossary 1\noedema,swelling\nnovel,"new, untried"\nbasically,\n',
        '"# editnts glossary 1";""\n"oedema";"swelling"\n"novel";"new, untried"\n"basically";""\n',
    ],
)
def test_every_form_gives_the_same_glossary(tmp_path: Path, text: str) -> None:
    assert read(tmp_path, text) == {"oedema": "swelling", "novel": "new, untried", "basically": ""}


def test_quotes_tell_which_delimiter_is_meant(tmp_path: Path) -> None:
    assert read(tmp_path, 'novel,"new; untried"\n') == {"novel": "new; untried"}


def test_a_header_alone_is_an_empty_glossary(tmp_path: Path) -> None:
    assert read(tmp_path, "term,replacement\n") == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("oedema,swelling\n\nOedema,fluid\n", "lines 1 and 3: .* two replacements"),
        ("# editnts glossary 2\nwho knows\n", "line 1: this is glossary format 2.*upgrade"),
        ("# editnts glossary one\n", "line 1: the format line"),
        ("# editnts glossary 1\na,b\nc\n", "line 3: expected 2 columns and found 1"),
        ("a,b\nnovel,new, untried\n", "line 2: expected 2 columns and found 3"),
        ("term,replacement\nnovel,new, untried\n", "line 2: the header has 2 columns and this row has 3"),
        ("novel;new, untried\n", "line 1: either commas or semicolons"),
        ("House style,\na,b\n", "line 1: .* title or half a row"),
        ("a,b\nterm,replacement\nc,d\n", "line 1: a full row stands above the header"),
        ("term,word,replacement\na,b,c\n", "line 1: the columns .* mean the same"),
        ('a,b\nc,"d\ne,f\n', "line 2: bad quoting"),
        ('a,b\nc,"d\ne"\n', "line 2: a cell holds a line break"),
        ("a,b\nc,\x1b[0m\n", "line 2: a cell holds a control character"),
        ("a,b\n,d\n", "line 2: the term is empty"),
        ("a," + "b" * 201, "line 1: .* at most 200"),
        ("\n", "is empty"),
    ],
)
def test_errors_name_the_line(tmp_path: Path, text: str, message: str) -> None:
    with pytest.raises(FileError, match=rf"house\.csv[,:] {message}"):
        read(tmp_path, text)


PIECES = [*',;\t"\n\r \xa0\x1c\u2028ab', "term", "replacement", "sep=", "# editnts glossary ", "1", "a,b\n"]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_file_gives_a_valid_option_or_a_file_error(
    tmp_path_factory: pytest.TempPathFactory, pieces: list[str]
) -> None:
    with suppress(FileError):
        parse_options({"glossary": read(tmp_path_factory.getbasetemp(), "".join(pieces))})
