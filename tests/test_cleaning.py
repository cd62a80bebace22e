import json
from pathlib import Path

import pytest

from editnts.model.errors import FileError
from editnts.training.cleaning import LeakFilter, clean, unescape
from editnts.training.corpus import Pair


def test_treebank_escapes_are_undone() -> None:
    assert unescape("He  said `` ` 1\\/2 ' '' -LRB- twice -rrb- lrb 3 rrb") == "He said \" ' 1/2 ' \" ( twice ) ( 3 )"
    assert unescape("Run `make` for the NLRB.") == "Run `make` for the NLRB."


def test_each_dropped_pair_is_counted_once() -> None:
    good = [Pair("Discontinue immediately.", "Stop now."), Pair("SÃO PAULO has a château.", "SÃO PAULO has a castle.")]
    bad = {
        "duplicate": Pair("Discontinue  immediately.", "Stop now."),
        "empty": Pair("Words.", " . "),
        "too_long": Pair("word " * 21, "word " * 20),
        "mojibake": Pair("The cafÃ© is adjacent.", "The cafe is near."),
        "identical": Pair("It is fine.", "It is fine."),
        "misaligned": Pair(
            "The river floods each spring after heavy snow melts.", "Her first novel won a prize in two lands."
        ),
    }
    assert clean([*good, *bad.values()], 20, keep_identical=False) == (good, dict.fromkeys(bad, 1))
    assert clean([bad["identical"]], 20, keep_identical=True) == ([bad["identical"]], {})


@pytest.fixture
def held_out(tmp_path: Path) -> LeakFilter:
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "test.source").write_text(
        "Zoë Varn (born 1950) built the first tidal mill on the northern coast and ran it for thirty years.\n"
        "Elsby is a small village in the Tarn district of the upper lake region in the north.\n\n",
        encoding="utf-8",
    )
    (tmp_path / "set" / "test.ref.0").write_text(
        "It should be noted that the ferry does not run in winter.\n"
        "It is a small village in the Tarn district of the upper lake region in the north.\n"
    )
    (tmp_path / "texts.jsonl").write_text(json.dumps({"text": "<p>Rest for a day. Take <b>two</b>\npills.</p>"}))
    return LeakFilter([tmp_path])


@pytest.mark.parametrize(
    "sentence",
    [
        "zoe varn -LRB- born 1950 -RRB- built the first tidal mill on the northern coast and ran it for thirty years .",
        "Zoë Varn (born 1950) built the first tidal mill on the north coast and ran it for thirty years.",
        "She built the first tidal mill on the northern coast and ran it for thirty years.",
        "Boats are rare. It should be noted that the ferry does not run in winter. Nobody minds that very much.",
        "Elsby is a small village in the Tarn district of the upper lake region.",
        "Take two pills.",
    ],
)
def test_copies_and_near_copies_leak(held_out: LeakFilter, sentence: str) -> None:
    assert held_out.leaks(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "It should be noted that the fee is due in March.",
        "Norwick is a small village in the Tarn district of the upper lake region in the north.",
        "",
        "1950.",
    ],
)
def test_boilerplate_does_not_leak(held_out: LeakFilter, sentence: str) -> None:
    assert not held_out.leaks(sentence)


def test_a_missing_or_empty_folder_is_an_error(tmp_path: Path) -> None:
    with pytest.raises(FileError, match="gone: no such folder"):
        LeakFilter([tmp_path / "gone"])
    with pytest.raises(FileError, match="holds no files"):
        LeakFilter([tmp_path])
