"""What makes the engine fast must not change what it says."""

import os
import subprocess
import sys
import threading
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_simplifier import HARD

from editnts.model.engine import Engine
from editnts.model.layout import Layout
from editnts.model.options import Options
from editnts.model.runtime import OnnxRuntime

SENTENCE = "We utilize the form prior to the meeting."


@pytest.fixture(scope="module")
def plain():
    return Engine(device="cpu", threads=1, cache_sentences=0)


@pytest.fixture(scope="module")
def quick():
    return Engine(device="cpu", threads=3, cache_sentences=20)


@pytest.fixture
def encoded(monkeypatch):
    """The encoder's inputs, call by call."""
    calls, encode = [], OnnxRuntime.encode
    monkeypatch.setattr(OnnxRuntime, "encode", lambda self, inputs: calls.append(inputs) or encode(self, inputs))
    return calls


def test_threads_give_the_replies_of_one_thread(plain, quick):
    options = Options(beam_size=3, alternatives=2, program=True)
    assert quick.simplify(HARD, options) == plain.simplify(HARD, options)


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(
            [
                SENTENCE,
                "We *utilize* the form prior *to* the meeting.",
                "We [utilize] the form prior to the meeting.\n\n[utilize]: u",
                "We utilize the form prior<br>to the meeting.",
                "We utilize the form prior\nto the meeting.",
                f"# {SENTENCE}",
                f'He wrote: "Yes. {SENTENCE} No."',
                "Our colour centre is open.",
                "We endeavor to ascertain the hue.",
            ]
        ),
        max_size=3,
    ),
    st.sampled_from(["text", "markdown", "html"]),
    st.sampled_from([{}, {"level": "light"}, {"protect": ["utilize"]}, {"glossary": {"prior to the": "ahead of a"}}]),
)
def test_the_cache_never_changes_a_reply(plain, quick, lines, format, fields):
    texts, options = ["\n\n".join(lines)], Options(format=format, **fields)
    assert quick.simplify(texts, options) == plain.simplify(texts, options)


def test_the_same_words_in_other_markup_are_edited_afresh(quick):
    free, label = "Please [utilize](u) it.", "Please [utilize] it.\n\n[utilize]: u"
    texts = [free, label, free]
    expected = ["Please [use](u) it.", label, "Please [use](u) it."]
    assert [quick.simplify([text], Options(format="markdown"))[0].text for text in texts] == expected


def test_a_repeated_sentence_is_encoded_once_until_others_push_it_out(quick, encoded):
    def calls_for(*texts):
        encoded.clear()
        quick.simplify(texts, Options())
        return len(encoded)

    assert calls_for("Utilize the first form.") == 1
    assert calls_for("Hello. Utilize the first form.") == 0
    assert calls_for(*(f"Room {number} is here." for number in range(20))) == 0
    assert calls_for("Utilize the first form.") == 1


@pytest.mark.parametrize(("wording", "calls"), [("ab", 1), ("ab " * 66, 2)])
def test_a_sentence_with_much_changed_text_is_not_kept(quick, encoded, wording, calls):
    options = Options(glossary={"x": wording})
    for _ in range(2):
        quick.simplify(["We utilize x, and x, and x."], options)
    assert len(encoded) == calls


def test_no_cache_means_none(plain, encoded):
    plain.simplify([SENTENCE], Options())
    plain.simplify([SENTENCE], Options())
    assert len(encoded) == 2


def test_the_screen_spares_the_network_only_swaps_that_it_would_refuse(plain):
    def edited(**flags):
        sentences = [sentence for text in HARD for sentence in plain.start(text, Options()).take(9)]
        plain.edit(sentences, **flags)
        return {(s.reading.text, c.swap): c.confidence for s in sentences for c in s.candidates}

    screened, every = edited(), edited(every_candidate=True)
    spared = [confidence for key, confidence in every.items() if key not in screened]
    assert spared
    assert max(spared) < plain.parts.manifest.search.standard
    assert screened == pytest.approx({key: every[key] for key in screened}, abs=0.05)


def test_a_fault_on_any_thread_reaches_the_caller_and_stops_the_rest():
    both, done, threads = threading.Barrier(2), [], []

    def work(items, lane):
        if items[0] < 2:
            threads.append(threading.current_thread())
            both.wait(timeout=30)
            if lane == "second":
                raise ValueError("broken")
            next(thread for thread in threads if thread is not threading.current_thread()).join()
        done.extend(items)

    with pytest.raises(ValueError, match="broken"):
        Layout(None, lanes=["first", "second"], max_share=1).share_out(work, range(100))
    assert len(done) == 1


@given(st.integers(0, 200), st.integers(0, 4))
def test_lanes_do_each_item_once_in_shares_of_a_bounded_size(count, lanes):
    shares = []
    Layout(None, lanes=[None] * lanes).share_out(lambda items, _: shares.append(items), range(count))
    assert sorted(item for share in shares for item in share) == list(range(count))
    assert lanes < 2 or max(map(len, shares)) <= 16


def test_no_lane_works_on_after_a_thread_fails_to_start(monkeypatch):
    started, start, failed = [], threading.Thread.start, threading.Event()

    def start_one(thread):
        if started:
            failed.set()
            raise RuntimeError("can't start new thread")
        started.append(thread)
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", start_one)
    with pytest.raises(RuntimeError, match="new thread"):
        Layout(None, lanes=[None] * 3).share_out(lambda *_: (failed.wait(30), time.sleep(0.01)), range(100))
    assert not started[0].is_alive()


def test_a_quick_start_spares_scipy_but_leaves_it_importable(tmp_path):
    (tmp_path / "scipy.py").write_text("print('imported')")
    script = "from editnts.cli.loading import quick_start\nwith quick_start(): print('loading')\nimport scipy"
    paths = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=os.environ | {"PYTHONPATH": paths})
    assert done.stdout.split() == [b"loading", b"imported"]
