import pytest
from hypothesis import given
from hypothesis import strategies as st

from editnts import EditNTSError
from editnts.model.candidates import candidates
from editnts.model.reading import Reading
from editnts.model.table import Entry, Grade, Record, Table
from editnts.training.judging import proposals, read_verdicts, write_sheets
from editnts.training.marks import HEADER, Mark, digest, read_judged, read_marks, write_marks
from editnts.training.tabulation import Tally, read_swaps

SENTENCE = "We provide help prior to noon."
TABLE = Table(Entry(tuple(old.split()), (new,)) for old, new in
              [("provide", "give"), ("provide", "offer"), ("prior to", "before"), ("prior", "earlier")])  # fmt: skip


@pytest.fixture
def sheets(tmp_path, english):
    reading = Reading(SENTENCE, english)
    write_sheets([(reading, candidates(reading, Table(list(TABLE)[:3])))], tmp_path, 10)
    return tmp_path


def test_sheets_go_out_and_come_back_as_labels(sheets):
    assert (sheets / "sheet-00.txt").read_text() == "1 We {provide|a:give|b:offer} help {prior to|c:before} noon.\n"
    (sheets / "answers-00.txt").write_bytes(b"\xef\xbb\xbf\r\n1. A, c\r\n")
    write_marks(sheets / "labels.tsv", read_verdicts(sheets))
    expected = [Mark(3, 10, True, "give"), Mark(3, 10, False, "offer"), Mark(16, 24, True, "before")]
    assert read_marks(sheets / "labels.tsv") == {digest(SENTENCE): expected}
    assert "help" not in (sheets / "labels.tsv").read_text()


@pytest.mark.parametrize("answers", ["", "1 d", "1 a\n1 b", "2 a", "yes"])
def test_a_missing_or_impossible_answer_is_refused(sheets, answers):
    (sheets / "answers-00.txt").write_text(answers)
    with pytest.raises(EditNTSError, match=r"answers-00\.txt"):
        read_verdicts(sheets)


def test_proposals_are_those_that_the_model_is_sure_enough_of(simplifier):
    def proposed(least):
        return {change.text for _, found in proposals(simplifier._engine, [SENTENCE], least) for change in found}

    assert "before" in proposed(0.9) < proposed(0)


def test_inline_verdicts(tmp_path):
    (tmp_path / "judged.txt").write_text("We {+provide|give} help {-really|} now.\n\n")
    marks = [Mark(3, 10, True, "give"), Mark(16, 22, False, "")]
    assert list(read_judged(tmp_path / "judged.txt")) == [("We provide help really now.", marks)]


def test_a_listed_swap_serves_both_spellings(tmp_path):
    (tmp_path / "swaps.tsv").write_text("Old\tNew\tVerdict\r\n\r\ndyspnea\tpoor colour\tSafe\r\n")
    found = [entry.key for entry in read_swaps(tmp_path / "swaps.tsv")]
    assert found == [(("dyspnea",), ("poor", "color")), (("dyspnoea",), ("poor", "color"))]


def test_a_sentence_never_sees_its_own_verdict_in_a_record():
    entry = Entry(("provide",), ("give",), Record(right=10, grade=Grade.USUAL))
    tally = Tally([entry])
    tally.count_verdict(0, entry.key, True)
    tally.count_verdict(1, entry.key, False)
    assert [tally.entry(entry.key, fold).record[:2] for fold in (0, 1, None)] == [(10, 1), (11, 0), (11, 1)]
    assert list(Table.loads(tally.table().dumps())) == [tally.entry(entry.key)]


@given(st.sampled_from(["", HEADER + "\n", "old\tnew\tverdict\n"]), st.text("ab01 +-.{|}\t\nsafe"))
def test_the_readers_raise_only_our_own_error(tmp_path_factory, header, body):
    path = tmp_path_factory.getbasetemp() / "fuzzed.tsv"
    path.write_text(header + body)
    for reader in read_marks, read_judged, read_swaps:
        try:
            assert all(list(reader(path)))
        except EditNTSError as error:
            assert "fuzzed.tsv" in str(error)
