"""The rows of the table: the systems of both papers, with the figures that the papers give for them."""

from typing import Literal, NamedTuple


class Row(NamedTuple):
    title: str
    recipe: str
    turk: str = ""
    """The papers' SARI on the TurkCorpus test set. D is Dong et al. (2019), and C is Cooper and Shardlow (2020)."""
    wikismall: str = ""
    hypothesis: Literal["default", "sari", "bleu"] = "default"
    favoured: str | None = None
    """The operation that gets a request's weight of 10."""


# D's ablations (Table 8) are on Newsela only, and its loss weights (Table 7) have a mean length there and no SARI.
ROWS = (
    Row("EditNTS", "paper", "38.22 D; 31.41 N", "32.35 D"),
    Row("EditNTS, no POS tags", "paper-no-tags", "31.27 N"),
    Row("EditNTS, no attention", "paper-no-attention", "30.95 N"),
    Row("EditNTS, no interpreter", "paper-no-interpreter", "30.13 N"),
    Row("EditNTS, loss on ADD × 10", "paper-add", "25.2 words N"),
    Row("EditNTS, loss on KEEP × 10", "paper-keep", "21.5 words N"),
    Row("EditNTS, loss on DELETE × 10", "paper-delete", "15.8 words N"),
    *(Row(f"EditNTS, request {op} = 10", "paper", favoured=op) for op in ("add", "keep", "delete")),
    Row("Seq-Label", "seq-label", "37.08 D", "30.50 D"),
    Row("NTS", "nts", "29.13 C", "13.61 D"),
    Row("NTS, hypothesis by SARI", "nts", hypothesis="sari"),
    Row("NTS-w2v", "nts-w2v", "30.28 C"),
    Row("CombiNMT995", "combinmt995", "33.10 C"),
    Row("CombiNMT98", "combinmt98", "30.81 C"),
)
RECIPES = tuple(dict.fromkeys(row.recipe for row in ROWS))
CUTS = {"combinmt995": 0.995, "combinmt98": 0.98}
"""These train on what refinement leaves of the pairs, with this cosine as the cut."""

TURK, ASSET, WIKISMALL = "TurkCorpus", "ASSET", "WikiSmall"
SETS = {TURK: "eval/turk/test", ASSET: "eval/asset/test", WIKISMALL: "eval/wikismall/test"}
"""Below the data folder, as are the outputs that the authors released for the sentences of the first two."""
RELEASED = {f"Authors' {name} outputs": f"eval/published/{name}.txt" for name in ("EditNTS", "NTS-SARI")}
