"""Refinement, over tiny models that are built here."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
import torch
import transformers

from editnts.cli import main
from editnts.model.errors import BundleError, FileError, InputError
from editnts.training import refinement, refinement_models
from editnts.training.corpus import Pair, read_pairs
from editnts.training.refinement import as_tsv, refine
from editnts.training.refinement_models import Contradiction, Similarity

WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] the cat dog sat ran not big on mat ( ) .".split()
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
MAX_TOKENS = 24

PLAIN = Pair("the big dog ran", "dog ran")
NEAR = Pair("the big cat sat on the mat .", "the big cat sat on the mat")
DENIED = Pair("the cat sat", "the cat not sat")
LONG = Pair("the cat sat " * 7 + "on the mat", "the cat sat")
PAIRS = [NEAR, Pair("The cat -LRB- sat", "the cat(sat"), DENIED, PLAIN, LONG, Pair("the cat", ""), PLAIN]


def save(model, folder):
    vocabulary = {word: place for place, word in enumerate(WORDS)}
    transformers.BertTokenizer(vocabulary, model_max_length=MAX_TOKENS).save_pretrained(folder)
    model.save_pretrained(folder)
    return str(folder)


def bag_of_words(folder, labels):
    """A BERT whose states are one-hot words, and whose first token sees a contradiction in any "not"."""
    config = transformers.BertConfig(
        **{**SIZES, "hidden_size": 32}, vocab_size=len(WORDS), id2label=dict(enumerate(labels))
    )
    model = transformers.BertForSequenceClassification(config).requires_grad_(False)
    for name, weight in model.named_parameters():
        weight.fill_(name.endswith("LayerNorm.weight"))
    model.bert.embeddings.word_embeddings.weight.copy_(torch.eye(len(WORDS), 32))
    attention = model.bert.encoder.layer[0].attention
    attention.self.value.weight[31, [WORDS.index("not"), 30]] = torch.tensor([1.0, -1])
    attention.output.dense.weight[31, 31] = 1
    model.bert.pooler.dense.weight[0, [31, 30]] = torch.tensor([1.0, -1])
    for place, label in enumerate(labels):
        if label.lower() == "contradiction":
            model.classifier.weight[place, 0], model.classifier.bias[place] = 1, -0.1
    return save(model, folder)


@pytest.fixture(scope="module")
def nli(tmp_path_factory):
    return bag_of_words(tmp_path_factory.mktemp("nli"), ["contradiction", "entailment", "neutral"])


@pytest.fixture
def scored(monkeypatch):
    """The pairs that reach a model."""
    seen = []
    for scorer in Contradiction, Similarity:

        def score(self, pairs, real=scorer.score):
            seen.extend(pairs)
            return real(self, pairs)

        monkeypatch.setattr(scorer, "score", score)
    return seen


@pytest.mark.parametrize("labels", [["CONTRADICTION", "NEUTRAL", "ENTAILMENT"], ["entailment", "contradiction"]])
def test_each_step_drops_its_pairs_whatever_the_order_of_the_labels(tmp_path, labels):
    result = refine(PAIRS, tmp_path / "cache", 0.9, bag_of_words(tmp_path / "nli", labels))
    assert result.kept == [PLAIN, PLAIN]
    assert result.dropped == [
        (NEAR, "too_similar"),
        (PAIRS[1], "identical"),
        (DENIED, "contradiction"),
        (LONG, "too_long"),
        (PAIRS[5], "empty"),
    ]


def test_another_cut_loads_no_model_and_keeps_a_pair_that_is_just_at_it(tmp_path, nli, monkeypatch):
    (cosine,) = Similarity(nli, "cpu").score([NEAR])
    assert refine([NEAR, LONG], tmp_path / "cache", cosine, nli).kept == [NEAR]
    monkeypatch.setattr(refinement_models, "SCORERS", {})
    moved = shutil.copytree(nli, tmp_path / "moved")
    assert refine([NEAR, LONG], tmp_path / "cache", cosine - 1e-6, str(moved)).kept == []


def test_a_model_that_changes_in_place_is_asked_again(tmp_path):
    folder = tmp_path / "nli"
    assert not refine([DENIED], tmp_path / "cache", 1, bag_of_words(folder, ["contradiction", "neutral"])).kept
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps({**config, "id2label": {"0": "neutral", "1": "contradiction"}}))
    assert refine([DENIED], tmp_path / "cache", 1, str(folder)).kept


def test_an_interrupted_run_resumes(tmp_path, nli, scored, monkeypatch):
    def interrupt(step, done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(refinement, "PAIRS_PER_SAVE", 2)
    with pytest.raises(KeyboardInterrupt):
        refine(PAIRS, tmp_path / "cache", 1, nli, progress=interrupt)
    assert len(scored) == 2
    assert refine(PAIRS, tmp_path / "cache", 1, nli).kept == [NEAR, PLAIN, PLAIN]
    assert sorted(scored) == sorted([NEAR, DENIED, PLAIN, LONG])


def test_a_pair_is_read_whole_up_to_the_limit(nli):
    fits = Pair("cat " * (MAX_TOKENS - 4), "not")
    inside, outside = Contradiction(nli, "cpu").score([fits, Pair(fits.source, "dog not")])
    assert inside > 0
    assert outside is None


def test_batches_give_what_the_library_gives_for_each_pair_alone(tmp_path, monkeypatch):
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        **SIZES,
        vocab_size=len(WORDS),
        pooler_hidden_size=16,
        initializer_range=0.5,
        relative_attention=True,
        position_buckets=16,
        max_position_embeddings=64,
        pos_att_type=["p2c", "c2p"],
        id2label={0: "neutral", 1: "contradiction"},
    )
    model = transformers.DebertaV2ForSequenceClassification(config).eval().requires_grad_(False)
    name = save(model, tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    pairs = [PLAIN, NEAR, DENIED, Pair("cat", "dog")]
    margins = [model(**tokenizer(*pair, return_tensors="pt")).logits.diff().item() for pair in pairs]
    vectors = [[model.deberta(**tokenizer(side, return_tensors="pt"))[0].mean(1) for side in pair] for pair in pairs]
    monkeypatch.setitem(refinement_models.TOKENS_PER_BATCH, "cpu", 30)
    assert Contradiction(name, "cpu").score(pairs) == pytest.approx(margins, abs=1e-4)
    cosines = [torch.cosine_similarity(*pair).item() for pair in vectors]
    assert Similarity(name, "cpu").score(pairs) == pytest.approx(cosines, abs=1e-4)


def test_unfit_models_are_refused_before_any_work(tmp_path, nli, scored):
    cache = tmp_path / "cache"
    with pytest.raises(BundleError, match=r"needs a label `contradiction`.* has sad, glad"):
        refine(PAIRS, cache, nli=bag_of_words(tmp_path / "moods", ["sad", "glad"]))
    with pytest.raises(BundleError, match=r"lacks weights.*classifier"):
        refine(PAIRS, cache, nli=save(transformers.AutoModel.from_pretrained(nli), tmp_path / "headless"))
    (tmp_path / "empty").mkdir()
    with pytest.raises(BundleError, match="empty: cannot load"):
        refine(PAIRS, cache, nli=nli, vectors=str(tmp_path / "empty"))
    with pytest.raises(InputError, match="cut: must be"):
        refine(PAIRS, cache, 98, nli)
    assert not scored


def test_a_cache_of_another_format_or_program_is_left_alone(tmp_path):
    refine([], tmp_path / "newer")
    for name, statement in ("newer", "PRAGMA user_version = 2"), ("other", "CREATE TABLE t (c)"):
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.execute(statement)
    (tmp_path / "text").write_text("Some notes.\n")
    for name, message in ("newer", "of format 2"), ("other", "another program's"), ("text", "not a database"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(FileError, match=message):
            refine([], tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_written_pairs_read_back(tmp_path):
    pairs = [Pair('"All quoted"', "=1, or; 2"), Pair('"Half quoted', 'a ""b"" c')]
    for some in pairs, pairs[:1]:
        (tmp_path / "a.tsv").write_bytes(as_tsv(Pair._fields, some))
        assert read_pairs(tmp_path / "a.tsv") == some


def test_the_command(tmp_path, nli, monkeypatch, capfd):
    def run(line):
        with pytest.raises(SystemExit):
            main(["refine", *line.split(), "--nli", nli])
        return capfd.readouterr()

    monkeypatch.chdir(tmp_path)
    for name, side in zip(("hard", "plain"), zip(*PAIRS, strict=True), strict=True):
        (tmp_path / name).write_text("\n".join(side))
    counts = json.loads(run("hard plain -o out/kept.tsv --dropped out/not.tsv --cut 0.9 --json").out)
    assert counts == {"pairs": 7, "kept": 2} | dict.fromkeys(
        ["empty", "identical", "too_long", "contradiction", "too_similar"], 1
    )
    assert read_pairs("out/kept.tsv") == [PLAIN, PLAIN]
    assert "the cat sat\tthe cat not sat\tcontradiction\n" in (tmp_path / "out/not.tsv").read_text()
    assert "kept 2 100.0%" in " ".join(run("out/kept.tsv -o out/again.tsv").out.split())
    assert "never overwritten" in run("out/kept.tsv -o out/kept.tsv").err
    assert "ends in .tsv" in run("hard plain -o kept.jsonl").err
    assert "different files" in run("hard plain -o a.tsv --dropped a.tsv").err
