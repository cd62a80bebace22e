"""The papers' systems, each on a tiny corpus, through the one loop."""

import itertools
import json
from types import SimpleNamespace

import pytest
import torch

from editnts import EditNTSError
from editnts.cli import main
from editnts.model.english import English
from editnts.model.inputs import END, RESERVED, UNKNOWN, Cursor, Run, Vocabulary, encoder_inputs, step_inputs
from editnts.model.program import KEEP, Op
from editnts.model.tokens import words_of
from editnts.training import loop, trainer
from editnts.training.baselines.baseline import WordPair, as_text
from editnts.training.baselines.seq_label import labels_of
from editnts.training.baselines.translator import UNALIGNED, Translator, alignment
from editnts.training.checkpoint import chosen_weights, read_record
from editnts.training.encoders import run_lstm
from editnts.training.export import export
from editnts.training.objective import op_weights
from editnts.training.recipe import NTSSettings, Places, find_recipe, read_recipe
from editnts.training.runs import build_system, load_run

PAIRS = [
    f"{who} {verb} the {thing} {when}."
    for who, verb, thing, when in itertools.product(
        ["We", "They"], ["{utilize|use}", "{purchase|buy}", "like"], ["{old |}car", "boat"], ["today", "here"]
    )
]
HARD = ["We utilize the old car today.", "They like the boat here.", "They purchase the boat today.", ""]
PLAIN = ["We use the car today.", "They like the boat here.", "They buy the boat today.", ""]
TINY = """
format = 1
extends = "{name}"
[reduced]
corpus = [{{ path = "pairs.txt", trusted = false }}]
data = {{ held_out = [], keep_identical = true, valid_share = 0, valid_set = "valid" }}
{section} = {{ embedding_size = 16, hidden_size = 32 {more} }}
training = {{ batch_size = 12, learning_rate = 0.02, dropout = 0.05, select = "last" }}
"""


@pytest.fixture(autouse=True)
def small_english(monkeypatch, english):
    """The shipped tagger's weights are slow to read and to write, and its dictionary knows these words."""
    _, known, tags = english.parameters["tagger"]
    punkt = english.parameters["punkt"] | {"ortho_context": {}}
    words = {"english_words": words_of(" ".join(HARD)), "foreign_words": []}
    small = English(english.parameters | words | {"tagger": [{}, dict(known), tags], "punkt": punkt})
    monkeypatch.setattr("editnts.training.preparation._english", lambda *_: small)


def tiny(folder, name, pairs=PAIRS, more="", **schedule):
    """A built-in recipe's reduced profile, made smaller still."""
    section = "network" if name.startswith("paper") else "seq_label" if name == "seq-label" else "nts"
    more += ", pretrained_size = 8" * (name == "nts-w2v")
    (folder / "recipe.toml").write_text(TINY.format(name=name, section=section, more=more))
    (folder / "pairs.txt").write_text("\n".join(pairs))
    (folder / "valid.source").write_text("\n".join(HARD[:3]))
    (folder / "valid.ref.0").write_text("\n".join(PLAIN[:3]))
    (folder / "vectors.txt").write_text("2 8\nboat" + " 0.5" * 8 + "\nuse" + " -0.5" * 8 + "\n")
    recipe = read_recipe(folder / "recipe.toml", reduced=True)
    recipe = recipe.model_copy(update={"training": recipe.training.model_copy(update={"cpu_minutes": None})})
    vectors = folder / "vectors.txt" if name == "nts-w2v" else None
    return recipe.given(vectors=vectors, **schedule), Places(folder / "recipe.toml", None)


def learnt(folder, name, steps, pairs=PAIRS, more=""):
    """The run's function, after steps on the whole corpus. The loop would validate and save after each."""
    system = build_system(*tiny(folder, name, pairs, more, epochs=steps, batch_size=len(pairs)), None)
    learner = trainer.Trainer(system, "cpu")
    for _ in range(steps):
        learner.learn(system.train)
    learner.save(folder)
    system.write(folder, {})
    return load_run(folder)


def same_weights(one, other):
    one, other = chosen_weights(one), chosen_weights(other)
    return all(torch.equal(one[name], other[name]) for name in one)


@pytest.mark.parametrize(
    "name", ["paper-no-tags", "paper-no-attention", "paper-no-interpreter", "seq-label", "nts", "nts-w2v"]
)
def test_each_system_learns_a_tiny_corpus_and_is_not_exported(tmp_path, name):
    assert learnt(tmp_path, name, 60 if "nts" in name else 40)(HARD) == PLAIN
    with pytest.raises(EditNTSError, match="no bundle can express"):
        export(tmp_path, tmp_path / "bundle")


@pytest.mark.parametrize("cut", ["995", "98"])
def test_combinmt_is_nts_on_other_pairs(cut):
    combi, nts = (read_recipe(find_recipe(name), True).model_dump() for name in (f"combinmt{cut}", "nts"))
    assert {key for key in nts if nts[key] != combi[key]} == {"name", "corpus"}


@pytest.mark.parametrize(
    ("name", "unheard"),
    [
        ("paper", set()),
        ("paper-no-tags", {"marks"}),
        ("paper-no-attention", {"word_mask"}),
        ("paper-no-interpreter", {"written"}),
    ],
)
def test_an_ablation_is_deaf_to_its_part_and_no_other(tmp_path, name, unheard):
    system = build_system(*tiny(tmp_path, name), None)
    network, example = system.network.eval(), system.train[0]
    run = Run(0, 0, example.words, Cursor(), [KEEP] * 3)
    batch = network.tensors(encoder_inputs([example.row]) | step_inputs([run], Vocabulary(RESERVED))[0])

    def ops(**changed):
        return network.step(network.encode(batch | changed)[0], network.first_state(), batch | changed)[0]

    parts = "marks", "word_mask", "written"
    others = {key: (batch[key] + torch.arange(batch[key].shape[-1])) % 3 for key in parts}
    assert {key for key, other in others.items() if torch.equal(ops(), ops(**{key: other}))} == unheard


@pytest.mark.parametrize(
    ("name", "factors"), [("paper-add", [1, 1, 10, 1]), ("paper-keep", [10, 1, 1, 10]), ("paper-delete", [1, 10, 1, 1])]
)
def test_table_7_multiplies_the_inverse_frequencies(name, factors):
    ops = [Op.KEEP] * 7 + [Op.STOP] + [Op.DELETE] * 2 + [Op.ADD] * 2
    weights = op_weights(ops, read_recipe(find_recipe(name)).training)
    assert weights.tolist() == pytest.approx([a * b for a, b in zip([0.5, 2, 2, 0.5], factors, strict=True)])


@pytest.mark.parametrize(("name", "kept"), [("paper-delete", ""), ("paper-keep", "big ")])
def test_loss_weights_settle_an_edit_on_which_the_pairs_differ(tmp_path, name, kept):
    pairs = [*PAIRS[::4], "We like the {big |}boat here.", "We like the big boat here."]
    assert learnt(tmp_path, name, 40, pairs)(["We like the big boat here."]) == [f"We like the {kept}boat here."]


@pytest.mark.parametrize("name", ["paper", "seq-label", "nts-w2v"])
def test_a_paused_run_ends_at_the_same_cpu_time_with_the_same_selected_weights(tmp_path, monkeypatch, name):
    monkeypatch.setattr(trainer, "time", SimpleNamespace(process_time=itertools.count(step=6).__next__))
    recipe, places = tiny(tmp_path, name, cpu_minutes=0.7, select="sari")
    whole = loop.train(recipe, places, tmp_path / "whole")
    paused = loop.train(recipe.given(minutes=1e-9), places, tmp_path / "parts")
    assert (paused["finished"], paused["steps"], paused["cpu_seconds"]) == (False, 1, 6)
    loop.train(recipe, places, tmp_path / "parts")
    record = read_record(tmp_path / "parts")
    assert [record[key] for key in ("finished", "steps", "epochs", "cpu_seconds")] == [True, 7, 3.5, 42]
    assert record["validations"] == whole["validations"]
    assert same_weights(tmp_path / "whole", tmp_path / "parts")


def test_the_weights_that_validate_best_are_the_runs_model(tmp_path, monkeypatch):
    loop.train(*tiny(tmp_path, "seq-label", epochs=2), tmp_path / "two")
    saris = iter([30, 40, 35])
    monkeypatch.setattr("editnts.training.system.System.validate", lambda _: {"sari": next(saris)})
    record = loop.train(*tiny(tmp_path, "seq-label", epochs=3, select="sari"), tmp_path / "three")
    assert record["scores"] == {"step": 4, "sari": 40}
    assert same_weights(tmp_path / "two", tmp_path / "three")


def test_the_published_nts_schedule_halves_the_rate_after_epoch_8(tmp_path):
    schedule = read_recipe(find_recipe("nts")).training.model_dump(exclude={"select"})
    learner = trainer.Trainer(build_system(*tiny(tmp_path, "nts", **schedule), None), "cpu")
    batch, factors = learner._system.train, []
    losses = [(factors.append(learner.rate_factor), learner.learn(batch)["words"])[1] for _ in range(learner.steps)]
    assert factors == [1] * 8 + [0.5**n for n in range(1, 8)]
    assert losses[-1] < losses[0]


def test_an_unknown_word_gives_way_to_the_source_word_with_the_most_attention():
    words = Vocabulary(RESERVED)
    network = Translator(NTSSettings(embedding_size=4, hidden_size=8), words, words).eval()
    step, places, ids = network.step, iter([2, 0, 1, 1]), iter([UNKNOWN] * 3 + [END])

    def steered(*arguments):
        return step(*arguments)[0], torch.eye(3)[next(places)].view(1, 1, 3)

    network.step = steered
    network.word.register_forward_hook(lambda *_: 9 * torch.eye(5)[next(ids)][None])
    assert network.hypotheses(["Ames met Byrd"], 1) == [["Byrd Ames met"]]


def test_the_commands_train_nts_on_a_users_pairs_and_score_its_chosen_hypothesis(tmp_path, monkeypatch, capsys):
    def editnts(line, status=0):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        assert stop.value.code == status
        return capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EDITNTS_DATA", raising=False)
    monkeypatch.setattr(trainer, "time", SimpleNamespace(process_time=itertools.count(step=6).__next__))
    tiny(tmp_path, "nts")
    (tmp_path / "own.txt").write_text("\n".join(PAIRS[:12]))
    assert "20 steps" in editnts("train recipe.toml --reduced --corpus own.txt --cpu-minutes 2 -o run").out
    record = read_record(tmp_path / "run")
    assert record["data"]["pairs"] == 12
    for name, choice in record["hypotheses"].items():
        assert json.loads(editnts(f"evaluate valid --model run --json --hypothesis {name}").out)[name] == choice[name]
    assert json.loads(editnts("evaluate valid --model run --json").out)["sari"] <= record["hypotheses"]["sari"]["sari"]
    assert "weights: has no effect" in editnts("evaluate valid --model run --add 2", 2).err
    assert "needs 300-dimensional --vectors" in editnts("train nts-w2v --corpus own.txt", 2).err
    assert "takes no word vectors" in editnts("train nts --corpus own.txt --vectors vectors.txt", 2).err
    assert "no pair was set aside" in editnts("train seq-label --corpus own.txt", 2).err


def test_nts_w2v_joins_pretrained_and_local_vectors(tmp_path):
    from editnts.training.vectors import train_vectors

    system = build_system(*tiny(tmp_path, "nts-w2v"), None)
    network = system.network
    for side, (table, words) in enumerate(
        [(network.source_words, network.source), (network.target_words, network.target)]
    ):
        local = train_vectors([pair[side] for pair in system.train], 8, 0)
        assert table.weight[words["boat"]].tolist() == [0.5] * 8 + local["boat"].tolist()


@torch.no_grad()
def test_the_beam_finds_the_likeliest_outputs_whatever_its_batch(monkeypatch):
    monkeypatch.setattr("editnts.training.baselines.translator.MAX_EXTRA_WORDS", 1)
    torch.manual_seed(0)
    words = Vocabulary([*RESERVED, "a", "b"])
    network = Translator(NTSSettings(embedding_size=4, hidden_size=8, init_range=1), words, words).eval()
    outputs = [output for size in (1, 2) for output in itertools.product(["a", "b", "rare"], repeat=size)]
    likeliest = sorted(outputs, key=lambda output: network.losses([WordPair(("rare",), output)])["words"].sum())
    assert network.search([("rare",)], 20) == [likeliest]
    sources = [("a", "b", "c", "a"), ("rare",), ("b", "d")]
    assert network.search(sources, 3) == [network.search([source], 3)[0] for source in sources]


def test_labels_and_alignments_come_from_the_experts_program():
    pair = WordPair(words_of("the line between combat is blurry"), words_of("war is not changing"))
    assert " ".join(map(str, labels_of(pair))) == "ADD(war) DELETE DELETE DELETE KEEP ADD(not)"
    assert alignment(pair) == [UNALIGNED, 4, UNALIGNED, UNALIGNED, UNALIGNED]


@pytest.mark.parametrize(
    ("source", "output", "text"),
    [
        ("He said “the boys' den” (1–2).", None, "He said “the boys' den” (1–2)."),
        ("In May, it hit Rome, and fell.", "it hit rome . rome fell .", "It hit Rome. Rome fell."),
    ],
)
def test_a_baselines_output_keeps_the_sources_spelling_and_spacing(source, output, text):
    assert as_text(source, words_of(output or source)) == text


def test_a_bilstm_trains_on_what_it_would_read_packed():
    torch.manual_seed(0)
    lstm, x, lengths = torch.nn.LSTM(3, 4, bidirectional=True), torch.randn(3, 5, 3), torch.tensor([2, 5, 3])
    real = torch.arange(5) < lengths[:, None]
    assert torch.allclose(run_lstm(lstm, x, lengths)[0][real], run_lstm(lstm.eval(), x, lengths)[0][real], atol=1e-6)
