"""The comparison as one Markdown table. Every figure in it but the papers' is computed from the outputs on disk."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from editnts.model.tokens import is_word, words_of
from editnts.training.comparison.intervals import Tallies, difference, tallies
from editnts.training.comparison.stages import Comparison
from editnts.training.comparison.systems import ASSET, RELEASED, ROWS, TURK, WIKISMALL
from editnts.training.evaluation import EvaluationSet

COLUMNS = (
    *("System", "Pairs", "Epochs", "SARI", "Add", "Keep", "Delete", "BLEU", "FKGL", "Same %", "New %", "Words"),
    *("SARI less EditNTS's", "Paper"),
)
_KEY = (
    "Pairs are those trained on, after the system's own filters. Epochs are those of the weights that validation "
    "chose, then all that were run. Same % is the share of outputs that equal their input, New % the share of their "
    "words that it lacks, and Words their mean length. SARI less EditNTS's is a 95% interval from a paired bootstrap "
    "over sentences, so it leaves out the noise between seeds."
)
_PAPERS_KEY = (
    "Paper is SARI by the authors' own scorer, after training on their whole corpus. D: Dong et al., trained on "
    "WikiLarge for TurkCorpus and on WikiSmall for WikiSmall. N: the same, but trained and tested on Newsela, where "
    "the loss weights have only a mean length. C: Cooper and Shardlow, trained on EW-SEW, with Newsela for CombiNMT."
)


class _Entry(NamedTuple):
    title: str
    outputs: list[str] | None
    pairs: str = ""
    epochs: str = ""
    paper: str = ""


def markdown(comparison: Comparison) -> str:
    lines = [list(COLUMNS), ["---", *["--:"] * (len(COLUMNS) - 2), "---"]]
    for title, test in comparison.sets.items():
        entries = list(_entries(comparison, title))
        first = next(entry for entry in entries if entry.title == ROWS[0].title)
        reference = None if first.outputs is None else tallies(test, first.outputs)
        lines.append([f"**{_escaped(title)}**"])
        lines += [_cells(entry, test, None if entry is first else reference) for entry in entries]
    table = "\n".join("| " + " | ".join(cells + [""] * (len(COLUMNS) - len(cells))) + " |" for cells in lines)
    keys = [_setting(comparison), _KEY, *([_PAPERS_KEY] if {TURK, WIKISMALL} & comparison.sets.keys() else [])]
    return "\n\n".join([table, *keys]) + "\n"


def _entries(comparison: Comparison, title: str) -> Iterator[_Entry]:
    test, data = comparison.sets[title], comparison.plan.data
    yield _Entry("Copy the input", test.sources)
    first, *others = comparison.seeds() or [0]
    for row in ROWS:
        for seed in first, *others:
            name = row.title if seed == first else f"{row.title}, seed {seed}"
            paper = {TURK: row.turk, WIKISMALL: row.wikismall}.get(title, "") if seed == first else ""
            record, path = comparison.record(row.recipe, seed), comparison.outputs_file(row, seed, title)
            if record and path.exists():
                chosen = record["epochs"] * record["scores"]["step"] / record["steps"]
                spent = f"{record['data']['pairs']:,}", f"{chosen:.1f} of {record['epochs']:.1f}"
                yield _Entry(name, test.read_outputs(path), *spent, paper)
            elif seed == first:
                yield _Entry(name, None, paper=paper)
    for name, file in RELEASED.items():
        if title in (TURK, ASSET) and data and (data / file).exists():
            yield _Entry(name, test.read_outputs(data / file))


def _cells(entry: _Entry, test: EvaluationSet, reference: Tallies | None) -> list[str]:
    if entry.outputs is None:
        return [f"{entry.title} (not yet trained)", *[""] * (len(COLUMNS) - 2), entry.paper]
    scores = test.score(entry.outputs)
    written = [list(filter(is_word, words_of(output))) for output in entry.outputs]
    known = (set(words_of(source)) for source in test.sources)
    new = [word not in old for words, old in zip(written, known, strict=True) for word in words]
    wording = 100 * fmean(new) if new else None, fmean(map(len, written))
    figures = scores.add, scores.keep, scores.delete, scores.bleu, scores.fkgl, scores.unchanged, *wording
    interval = () if reference is None else difference(tallies(test, entry.outputs), reference)
    return [
        *(entry.title, entry.pairs, entry.epochs, f"{scores.sari:.2f}"),
        *("-" if figure is None else f"{figure:.1f}" for figure in figures),
        " to ".join(f"{end:+.1f}" for end in interval),
        entry.paper,
    ]


def _setting(comparison: Comparison) -> str:
    plan = comparison.plan
    how = f"its reduced profile for {plan.cpu_minutes:g} CPU minutes" if plan.cpu_minutes else "its full recipe"
    missing = " and ".join(name for name, own in (("GloVe", plan.glove), ("Google News", plan.word2vec)) if not own)
    stand_ins = f" Vectors trained on the corpus stand in for {missing}." if missing else ""
    return (
        f"Each system trained with {how}, on the same {plan.pairs:,} pairs. CombiNMT had what refinement with "
        f"{' and '.join(filter(None, plan.refiners))} left of them.{stand_ins}"
    )


def _escaped(text: str) -> str:
    """A user's own name for something stays text in Markdown."""
    return "".join(f"\\{mark}" if mark in "\\|*_`<>[]&" else mark for mark in " ".join(text.split()))
