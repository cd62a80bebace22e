"""Tiny seeded models, from a recipe to a served bundle."""

import itertools
import json
from pathlib import Path

import pytest
import torch

from editnts import EditNTSError, Simplifier
from editnts.model.bundle import DEFAULT_BUNDLE, read_bundle
from editnts.model.candidates import candidates
from editnts.model.editor import Editor
from editnts.model.inputs import encoder_inputs
from editnts.model.options import Options
from editnts.model.reading import Reading
from editnts.training import loop
from editnts.training.checkpoint import load_model
from editnts.training.export import export
from editnts.training.material import gather
from editnts.training.network import EditNTS, TorchRuntime
from editnts.training.preparation import prepare
from editnts.training.recipe import RECIPES, Places, read_recipe
from editnts.training.validation import auc, calibrate, calibration_gap

PAIRS = [
    f"{who} {verb} the {thing} {when}."
    for who, verb, thing, when in itertools.product(
        ["We", "They"], ["{utilize|use}", "{purchase|buy}", "like"], ["{old |}car", "boat"], ["today", "here"]
    )
]
TINY = """
format = 1
name = "tiny"
[network]
embedding_size = 16
tag_size = 4
hidden_size = 32
[search]
mode = "free"
[[corpus]]
path = "pairs.txt"
[data]
valid_share = 0
{data}
[training]
epochs = {epochs}
batch_size = 8
learning_rate = 0.02
dropout = 0.1
"""


def write_recipe(folder, text, pairs=PAIRS):
    folder.mkdir(exist_ok=True)
    (folder / "pairs.txt").write_text("\n".join(pairs))
    (folder / "recipe.toml").write_text(text)
    return read_recipe(folder / "recipe.toml"), Places(folder / "recipe.toml", None)


def network_of(folder):
    parts, weights = load_model(folder)
    network = EditNTS(parts).eval()
    network.load_state_dict(weights)
    return parts, network


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    loop.train(*write_recipe(folder, TINY.format(epochs=40, data="")), folder / "run")
    export(folder / "run", folder / "bundle")
    return folder


@pytest.mark.parametrize("beam_size", [1, 4])
def test_the_papers_network_learns_and_is_served_with_a_free_search(tiny, beam_size):
    texts = ["We utilize the old car today.", "They like the boat here.", "They purchase the boat today."]
    expected = ["We use the car today.", "They like the boat here.", "They buy the boat today."]
    served = Simplifier(tiny / "bundle").simplify_many(texts, beam_size=beam_size)
    parts, network = network_of(tiny / "run")
    in_torch = Editor(parts, TorchRuntime(network)).simplify(texts, Options(beam_size=beam_size))
    assert [result.text for result in served] == [result.text for result in in_torch] == expected


@pytest.mark.parametrize("weight", ["add", "keep", "delete"])
def test_a_free_search_ends_under_any_weights_and_honours_protect(tiny, weight):
    text = "Zebras utilize the old gadget and we purchase it."
    result = Simplifier(tiny / "bundle").simplify(text, weights={weight: 1e9}, protect=["utilize"], beam_size=3)
    assert "utilize" in result.text
    assert 3 <= len(result.text.split()) <= 2 * len(text.split()) + 1


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path):
    recipe, places = write_recipe(tmp_path, TINY.format(epochs=2, data=""))
    loop.train(recipe, places, tmp_path / "whole")
    hurried = recipe.model_copy(update={"training": recipe.training.model_copy(update={"minutes": 1e-9})})
    record = loop.train(hurried, places, tmp_path / "parts")
    assert (record["steps"], record["planned_steps"]) == (1, 6)
    loop.train(recipe, places, tmp_path / "parts")
    whole, parts = (load_model(tmp_path / name)[1] for name in ("whole", "parts"))
    assert all(torch.equal(whole[name], parts[name]) for name in whole)


def test_a_run_never_resumes_on_other_data_and_an_export_never_replaces_a_run(tiny, tmp_path):
    with pytest.raises(EditNTSError, match="another recipe or other data"):
        loop.train(*write_recipe(tmp_path, TINY.format(epochs=40, data=""), PAIRS[1:]), tiny / "run")
    with pytest.raises(EditNTSError, match="something other than a bundle"):
        export(tiny / "bundle", tiny / "run")


def test_held_out_sentences_are_dropped_and_glove_is_loaded(tmp_path):
    (tmp_path / "test.source").write_text("we like the boat today\n")
    (tmp_path / "glove.txt").write_text("boat" + " 0.5" * 16 + "\nunseen" + " 1" * 16 + "\n")
    data = 'held_out = ["test.source"]\nvectors = "glove.txt"'
    prepared = prepare(*write_recipe(tmp_path, TINY.format(epochs=1, data=data)), None)
    assert ("we", "like", "the", "boat", "today", ".") not in [example.words for example in prepared.train]
    assert prepared.counts["dropped"]["held out"] == len(PAIRS) - len(prepared.train) > 0
    assert prepared.network.encoder.words.weight[prepared.parts.vocabulary["boat"]].tolist() == [0.5] * 16


def test_a_bundle_goes_through_torch_and_comes_back_the_same(tmp_path):
    assert export(DEFAULT_BUNDLE, tmp_path)["encoder.float.onnx"] < 2e-3  # its weights are rounded to fp16
    before, after = load_model(DEFAULT_BUNDLE)[1], load_model(tmp_path)[1]
    assert all(torch.allclose(before[name], after[name], atol=1e-6) for name in before)


def test_init_teaches_the_shipped_bundle_a_users_own_changes(tmp_path, simplifier):
    pairs = [f"Please {{frobnicate|wiggle}} the {thing} today." for thing in "lever dial knob handle cable".split()]
    text = "We frobnicate the switch prior to each test."
    assert simplifier.simplify(text).text == "We frobnicate the switch before each test."
    recipe = (Path(__file__).parent.parent / "docs/fine-tune.toml").read_text()
    loop.train(*write_recipe(tmp_path, recipe, pairs), tmp_path / "run", DEFAULT_BUNDLE)
    export(tmp_path / "run", tmp_path / "bundle")
    assert Simplifier(tmp_path / "bundle").simplify(text).text == "We wiggle the switch before each test."
    histories = [
        json.loads((path / "bundle.json").read_text())["history"] for path in (DEFAULT_BUNDLE, tmp_path / "bundle")
    ]
    assert histories[1][:-1] == histories[0]


def test_the_critic_scores_each_candidate_as_if_it_were_alone():
    parts, network = network_of(DEFAULT_BUNDLE)
    reading = Reading("The tenant shall promptly notify the landlord prior to commencing alterations.", parts.english)
    changes, runtime = candidates(reading, parts.table), TorchRuntime(network)
    together = runtime.encode(encoder_inputs([parts.reader.row(reading, changes)]))[1][0]
    alone = runtime.encode(encoder_inputs([parts.reader.row(reading, [change]) for change in changes]))[1][:, 0]
    assert len(changes) > 3
    assert together == pytest.approx(alone, abs=1e-4)


def test_calibration_recovers_the_true_line():
    generator = torch.Generator().manual_seed(0)
    odds = 4 * torch.randn(20_000, generator=generator)
    verdicts = torch.bernoulli((0.5 * odds - 1).sigmoid(), generator=generator)
    slope, shift = calibrate(torch.stack([odds, torch.ones_like(odds)], 1), verdicts).tolist()
    assert (slope, shift) == pytest.approx((0.5, -1), abs=0.05)
    assert (
        calibration_gap((slope * odds + shift).sigmoid(), verdicts) < 0.05 < calibration_gap(odds.sigmoid(), verdicts)
    )
    assert auc(torch.tensor([1.0, 2, 3, 4]), torch.tensor([0, 1, 0, 1])) == 0.75


@pytest.mark.parametrize("path", sorted(RECIPES.glob("[!_]*.toml")), ids=lambda path: path.stem)
def test_our_recipes_read_and_those_with_public_data_ask_for_it(path):
    recipe = read_recipe(path)
    if path.stem == "inline":
        assert len(Places(path, None).files(recipe.corpus[0].path, *recipe.data.swaps)) > 40
    else:
        with pytest.raises(EditNTSError, match="give it with --data"):
            gather(recipe, Places(path, None))


def test_a_recipe_overrides_what_it_extends_and_reduced_overrides_both(tmp_path):
    (tmp_path / "base.toml").write_text('format = 1\nextends = "paper"\n[training]\nbatch_size = 7\nseed = 1')
    whole, _ = write_recipe(tmp_path, 'extends = "base.toml"\n[training]\nseed = 2\n[reduced]\nnetwork.tag_size = 3')
    small = read_recipe(tmp_path / "recipe.toml", reduced=True)
    found = [(r.training.batch_size, r.training.seed, r.network.tag_size, r.search.mode) for r in (whole, small)]
    assert found == [(7, 2, 30, "free"), (32, 2, 3, "free")]
    with pytest.raises(EditNTSError, match=r"has no \[reduced\] profile"):
        read_recipe(RECIPES / "inline.toml", reduced=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2", "format 2 is newer"),
        ("format = ", "not TOML"),
        ('format = 1\nname = "x"\n[training]\nepoch = 1', "training.epoch"),
        ('format = 1\nname = "x"\n[network]\nencoder = "transformer"', "needs `pretrained`"),
        ('extends = "recipe.toml"', "leads in a circle"),
        ('extends = "../recipe.toml"', "neither a built-in recipe nor"),
        ('extends = "paper"\n[nts]', "trains one system"),
        ('extends = "paper"\n[reduced]\ntraining.epoch = 1', r"\[reduced\]: training.epoch"),
    ],
)
def test_a_bad_recipe_is_explained(tmp_path, text, message):
    with pytest.raises(EditNTSError, match=message):
        write_recipe(tmp_path, text)


def test_the_shipped_table_holds_no_change_to_a_figure():
    entries = list(read_bundle(DEFAULT_BUNDLE).table)
    assert len(entries) > 10_000
    assert [entry for entry in entries if any(map(str.isdigit, "".join(entry.old + entry.new)))] == []
