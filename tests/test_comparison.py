"""The comparison, from a researcher's own tiny corpus to the table."""

import itertools
import json
import shutil

import pytest
from filelock import FileLock

from editnts.cli import main
from editnts.cli.compare import _titled
from editnts.training.cleaning import LeakFilter
from editnts.training.comparison import stages
from editnts.training.comparison.intervals import difference, sari, tallies
from editnts.training.comparison.sample import draw
from editnts.training.comparison.systems import CUTS, RECIPES
from editnts.training.comparison.table import COLUMNS
from editnts.training.corpus import Pair, read_pairs
from editnts.training.evaluation import EvaluationSet, read_set
from editnts.training.recipe import find_recipe, read_recipe
from editnts.training.refinement import Refinement

PAIRS = [
    Pair(f"{who} {hard} the {thing} {when}.", f"{who} {plain} the {thing} {when}.")
    for who, (hard, plain), thing, when in itertools.product(
        ["We", "They", "You", "I"],
        [("utilize", "use"), ("purchase", "buy"), ("require", "need"), ("like", "like")],
        ["car", "boat", "house", "road"],
        ["today", "here", "now", "often"],
    )
]
TEST = PAIRS[::32]


def compare(home, output, *flags):
    own = ["--corpus", home / "own.tsv", "--set", home / "a|b/test", "--pairs", 240, "--cpu-minutes", 0.001]
    with pytest.raises(SystemExit) as stopped:
        main(["compare", *map(str, [*own, "-o", output, "--device", "cpu", *flags])])
    return stopped.value.code


def rows(folder):
    lines = [line for line in (folder / "table.md").read_text().splitlines() if line.startswith("|")]
    cells = [[cell.strip() for cell in line[1:-1].split(" |")] for line in lines]
    return {row[0]: dict(zip(COLUMNS, row, strict=False)) for row in cells}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("comparison")
    (home / "own.tsv").write_text("\n".join(map("\t".join, PAIRS)))
    (home / "a|b").mkdir()
    (home / "a|b/test.source").write_text("\n".join(pair.source for pair in TEST))
    (home / "a|b/test.ref.0").write_text("\n".join(pair.target for pair in TEST))
    assert compare(home, home / "first", "--system", "paper") == 0
    return home


@pytest.fixture
def folder(home, tmp_path):
    return shutil.copytree(home / "first", tmp_path / "again")


def test_the_sample_is_distinct_and_does_not_depend_on_the_corpus_order():
    spaced = [Pair(*(side.replace(".", " .") for side in pair)) for pair in PAIRS]
    drawn = draw([*PAIRS, *spaced], 999, LeakFilter([]))
    assert len(drawn) == len(PAIRS)
    assert draw(reversed([*PAIRS, *spaced]), 50, LeakFilter([])) == drawn[:50]
    assert sum(source == target for source, target in drawn) == len(PAIRS) / 4


def test_the_table_scores_the_saved_outputs_of_a_run_that_saw_no_test_sentence(home):
    pairs, table = read_pairs(home / "first/pairs.tsv"), rows(home / "first")
    assert len(pairs) == 240
    assert not set(pairs) & set(TEST)
    test, run = read_set(home / "a|b/test"), home / "first/seed-0/paper"
    (outputs,) = run.glob("outputs/*.default.txt")
    assert table["EditNTS"]["SARI"] == f"{test.score(test.read_outputs(outputs)).sari:.2f}"
    assert table["EditNTS"]["Pairs"] == str(json.loads((run / "run.json").read_text())["data"]["pairs"])
    assert [table["Copy the input"][column] for column in ("Same %", "New %", "Words")] == ["100.0", "0.0", "5.0"]
    assert float(table["EditNTS, request delete = 10"]["Words"]) < float(table["EditNTS, request add = 10"]["Words"])
    assert {"NTS (not yet trained)", r"**a\|b/test**"} < table.keys()


def test_a_finished_run_is_not_trained_again_and_lost_outputs_come_back(home, folder, monkeypatch):
    monkeypatch.delattr(stages.loop, "train")
    shutil.rmtree(folder / "seed-0/paper/outputs")
    (folder / "table.md").unlink()
    assert compare(home, folder, "--system", "paper") == 0
    assert rows(folder) == rows(home / "first")


def test_a_run_that_another_process_holds_is_left_to_it(home, folder, capsys):
    with FileLock(folder / "seed-0/.nts.lock"):
        assert compare(home, folder, "--system", "nts") == 0
    assert "nts: left to the other process" in capsys.readouterr().err
    assert not (folder / "seed-0/nts").exists()


def test_combinmt_trains_on_what_refinement_leaves_and_a_seed_adds_a_row(home, folder, monkeypatch):
    monkeypatch.setattr(stages, "refine", lambda pairs, _, cut, *models: Refinement(pairs[: int(200 * cut)], []))
    assert compare(home, folder, "--system", "combinmt98", "--seed", 1) == 0
    record = json.loads((folder / "seed-1/combinmt98/run.json").read_text())
    (corpus,) = record["recipe"]["corpus"]
    assert read_pairs(corpus["path"]) == read_pairs(folder / "pairs.tsv")[:196]
    assert record["recipe"]["training"]["seed"] == 1
    assert {"CombiNMT98 (not yet trained)", "CombiNMT98, seed 1"} < rows(folder).keys()


@pytest.mark.parametrize(
    ("output", "flags", "message"),
    [
        ("first", ["--cpu-minutes", 5], "whose cpu_minutes is 0.001, and not 5.0"),
        ("first", ["--system", "bert"], "--system bert is none of paper,"),
        ("first", ["--full"], "does not go with --full"),
        ("a|b", [], "holds other files"),
        ("new", ["--pairs", 300], "has 248 pairs that are clean and not held out"),
        ("new", ["--word2vec", "own.tsv"], "expected a word and 100 numbers"),
    ],
)
def test_a_mistake_stops_it_before_any_training(home, capsys, monkeypatch, output, flags, message):
    monkeypatch.chdir(home)
    assert compare(home, home / output, *flags) == 2
    assert message in capsys.readouterr().err
    assert not (home / "new/plan.json").exists()


def test_sets_whose_paths_end_alike_keep_apart_however_they_are_named(tmp_path):
    names = ["a/x/test.source", "b/x/test", "b/x/test.", "b/y/test.source"]
    first, second, third = (tmp_path / name for name in ("a/x/test", "b/x/test", "b/y/test"))
    titled = _titled([tmp_path / name for name in names])
    assert titled == {first.as_posix(): first, second.as_posix(): second, "y/test": third}


def test_every_system_has_a_recipe_with_the_same_reduced_budget():
    assert {read_recipe(find_recipe(name), reduced=True).training.cpu_minutes for name in RECIPES} == {12}
    assert CUTS.keys() < set(RECIPES)


def test_the_bootstrap_resamples_the_real_sari_in_pairs():
    sources, targets = map(list, zip(*PAIRS[::5], strict=True))
    test = EvaluationSet(sources, [targets, [f"{target[:-1]} too." for target in targets]], [])
    half = [pair[number % 2] for number, pair in enumerate(PAIRS[::5])]
    good, poor = tallies(test, targets), tallies(test, half)
    assert sari(poor) == pytest.approx(test.score(half).sari)
    low, high = difference(good, poor)
    assert 0 < low < sari(good) - sari(poor) < high
    assert difference(poor, poor) == (0, 0)
