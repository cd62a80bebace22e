"""Trains what `model.english` loads: Punkt, the tagger, and the lists of English words and of familiar ones."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from nltk.tag.perceptron import PerceptronTagger
from nltk.tokenize.punkt import PunktTrainer
from wordfreq import top_n_list, zipf_frequency

from editnts.model.bundle import DEFAULT_BUNDLE, read_bundle
from editnts.model.errors import FileError
from editnts.model.files import read_lines
from editnts.training.familiarity import familiarity

# Punkt learns the abbreviations that its corpus has often. Users' fields have these too.
ABBREVIATIONS = """dr mr mrs ms prof rev hon st sr jr al vs v cf etc e.g i.e viz approx inc ltd co corp dept fig figs
eq vol pp p para paras sec ch pt ref reg tel ext jan feb apr aug sep sept oct nov dec u.s u.k u.s.c c.f.r a.m p.m
b.i.d t.i.d q.i.d q.d p.o p.r.n ph.d m.d gen gov sen lt col capt sgt mt ave rd"""
LANGUAGES = "ca cs da de es fi fil fr hu id is it lt lv nb nl pl pt ro sh sk sl sv tr vi"
TAGGER_PASSES = 4
MIN_TAGGER_WEIGHT = 0.3
"""Smaller weights are most of the tagger's size and load time, and almost none of its accuracy."""


def train_english(
    prose: Sequence[Path], treebank: Sequence[Path], seed: int, ratings: Sequence[Path] = ()
) -> dict[str, Any]:
    """With no ratings of words, the familiar ones are those of the shipped bundle."""
    english, foreign = _word_lists()
    return {
        "punkt": _train_punkt(prose),
        "tagger": _train_tagger(treebank, seed),
        "english_words": english,
        "foreign_words": foreign,
        "familiarity": (
            familiarity(ratings, prose) if ratings else read_bundle(DEFAULT_BUNDLE).english.parameters["familiarity"]
        ),
    }


def _train_punkt(paths: Sequence[Path]) -> dict[str, Any]:
    trainer = PunktTrainer()
    trainer.train(" ".join(line for path in paths for line in read_lines(path)))
    learned = trainer.get_params()
    # A short word that often ends a sentence ("mg", "app") passes Punkt's test for an abbreviation.
    dotted = {word for word in learned.abbrev_types if re.fullmatch(r"[a-z](\.[a-z])+", word)}
    return {
        "abbrev_types": sorted(dotted | set(ABBREVIATIONS.split())),
        "collocations": sorted([*learned.collocations, ("no", "##number##"), ("art", "##number##")]),
        "sent_starters": sorted(learned.sent_starters),
        "ortho_context": {word: flags for word, flags in learned.ortho_context.items() if flags and word.isalpha()},
    }


def _train_tagger(paths: Sequence[Path], seed: int) -> Any:
    tagger = PerceptronTagger(load=False)
    random.seed(seed)  # NLTK shuffles with the global generator
    tagger.train([sentence for path in paths for sentence in read_treebank(path)], nr_iter=TAGGER_PASSES)
    weights, tagdict, classes = tagger.encode_json_obj()
    strong = {
        feature: kept
        for feature, row in weights.items()
        if (kept := {tag: round(weight, 1) for tag, weight in row.items() if abs(weight) >= MIN_TAGGER_WEIGHT})
    }
    return [strong, tagdict, sorted(classes)]


def read_treebank(path: Path) -> Iterator[list[tuple[str, str]]]:
    """Sentences of word TAB tag lines. Hyphenated words are joined again, as our tokens are."""
    for filled, lines in groupby(enumerate(read_lines(path), 1), key=lambda line: bool(line[1].strip())):
        sentence: list[tuple[str, str]] = []
        for number, line in lines if filled else ():
            word, _, tag = line.strip().partition("\t")
            if not tag:
                raise FileError(f"{path}, line {number}: expected a word, a TAB and a tag")
            if len(sentence) > 1 and sentence[-1] == ("-", "HYPH"):
                sentence[-2:] = [(f"{sentence[-2][0]}-{word}", tag if tag.startswith(("NN", "CD")) else "JJ")]
            else:
                sentence.append((word, tag))
        if sentence:
            yield sentence


def _word_lists() -> tuple[list[str], list[str]]:
    """Words that are likeliest in English, and words that are far likelier in another language of Latin script."""
    elsewhere: dict[str, float] = {}
    for language in LANGUAGES.split():
        for word in top_n_list(language, 2000):
            elsewhere[word] = max(elsewhere.get(word, 0), zipf_frequency(word, language))
    english = [
        w for w in top_n_list("en", 30_000) if w[0].isalpha() and zipf_frequency(w, "en") >= elsewhere.get(w, 0) - 0.3
    ]
    foreign = [
        w for w, zipf in elsewhere.items() if w[0].isalpha() and len(w) > 1 and zipf >= zipf_frequency(w, "en") + 1.5
    ]
    return sorted(english), sorted(foreign)
