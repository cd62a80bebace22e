"""From a recipe, and perhaps a model to start from, to a network and the examples that it will learn."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from editnts.model.bundle import DEFAULT_BUNDLE, read_bundle
from editnts.model.english import English
from editnts.model.errors import FileError
from editnts.model.inputs import UNKNOWN, Vocabulary
from editnts.model.neighbours import Neighbours
from editnts.model.parts import Manifest, Parts
from editnts.model.settings import NetworkSettings, SearchSettings
from editnts.training.checkpoint import load_model
from editnts.training.encoders import BiLSTMEncoder, TransformerEncoder
from editnts.training.english import train_english
from editnts.training.examples import Example, Lesson, examples_of, lesson_from, tally_of, vocabulary_of
from editnts.training.material import Item, gather
from editnts.training.neighbours import fit_neighbours
from editnts.training.network import EditNTS
from editnts.training.objective import critic_scores
from editnts.training.recipe import Places, Recipe
from editnts.training.system import load_vectors
from editnts.training.tabulation import read_swaps

_BERT_SIZES = ("vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size",
               "max_position_embeddings", "type_vocab_size", "layer_norm_eps")  # fmt: skip


@dataclass
class Prepared:
    parts: Parts
    network: EditNTS
    train: list[Example]
    valid: list[Example]
    counts: dict[str, Any]
    set_aside: list[Item]


def prepare(recipe: Recipe, places: Places, init: Path | None) -> Prepared:
    """The same inputs give the same result, which is what lets a run resume."""
    torch.manual_seed(recipe.training.seed)
    base, weights = load_model(init) if init else (None, {})
    settings = base.manifest.network if base else recipe.network or NetworkSettings()
    if recipe.network and recipe.network != settings:
        raise FileError(f"recipe {recipe.name}: [network] differs from that of {init}; leave it out with --init")
    if settings.critic_size and recipe.training.select != "last":
        raise FileError(f"recipe {recipe.name}: training.select: a critic is calibrated for the last weights only")
    if recipe.data.vectors and base:
        raise FileError(f"recipe {recipe.name}: word vectors would overwrite what {init} has learnt; leave them out")
    items, dropped = gather(recipe, places)
    english = base.english if base else _english(recipe, places)
    lessons = [lesson_from(item, english) for item in items]
    learned = [lesson for lesson in lessons if not lesson.item.valid]

    listed = [entry for path in places.files(*recipe.data.swaps) for entry in read_swaps(path)]
    known = None if recipe.data.new_table else base
    tally = tally_of(lessons, [*(known.table if known else ()), *listed])
    if base:
        vocabulary, tokenizer, transformer = (
            _extended(base.vocabulary, learned),
            base.tokenizer,
            base.manifest.transformer,
        )
    else:
        vocabulary = vocabulary_of(learned, settings.vocabulary_size)
        tokenizer, transformer, weights = _pretrained(settings)
    manifest = Manifest(
        name=recipe.name,
        version=recipe.version,
        licence=recipe.licence or (base.manifest.licence if base else "not stated"),
        network=settings,
        transformer=transformer,
        search=recipe.search or (base.manifest.search if base else SearchSettings()),
        calibration=base.manifest.calibration if base else {},
        history=base.manifest.history if base else [],
    )
    parts = Parts(manifest, english, vocabulary, tally.table(), tokenizer, known.neighbours if known else Neighbours())

    network = EditNTS(parts, recipe.training.dropout)
    network.load_state_dict(dict(_grown(weights, network)), strict=bool(base))
    if isinstance(network.encoder, TransformerEncoder):
        network.encoder.freeze(recipe.training.frozen_layers)
    if recipe.data.vectors:
        tables = [network.embedding, *([network.encoder.words] if isinstance(network.encoder, BiLSTMEncoder) else [])]
        load_vectors(places.path(recipe.data.vectors), vocabulary, tables)

    examples = [(lesson.item.taught, example) for lesson in learned for example in examples_of(lesson, parts, tally)]
    parts.neighbours = fit_neighbours([example for _, example in examples], parts.neighbours)
    train = [example for taught, example in examples if taught]
    valid = [example for lesson in lessons if lesson.item.valid for example in examples_of(lesson, parts, tally)]
    if not train:
        raise FileError(f"recipe {recipe.name}: no pair or verdict gives this network anything to learn")
    counts = {
        "examples": len(train),
        "pairs": sum(bool(example.program) for example in train),
        "verdicts": sum(not math.isnan(verdict) for example in train for verdict in example.verdicts),
        "teacher_scores": sum(not math.isnan(score) for example in train for score in example.scores),
        "validation_examples": len(valid),
        "table_entries": sum(1 for _ in parts.table),
        "dropped": dict(dropped),
    }
    return Prepared(parts, network, _anchored(train, network), valid, counts, [item for item in items if item.valid])


def _english(recipe: Recipe, places: Places) -> English:
    data = recipe.data
    if not data.treebank:
        return read_bundle(DEFAULT_BUNDLE).english
    prose, treebank, ratings = (places.files(*paths) for paths in (data.prose, data.treebank, data.word_ratings))
    return English(train_english(prose, treebank, recipe.training.seed, ratings))


def _pretrained(settings: NetworkSettings) -> tuple[Tokenizer | None, dict[str, Any] | None, dict[str, torch.Tensor]]:
    """Its tokenizer, sizes and weights."""
    if settings.pretrained is None:
        return None, None, {}
    from transformers import AutoModel, AutoTokenizer

    try:
        model = AutoModel.from_pretrained(settings.pretrained)
        tokenizer = AutoTokenizer.from_pretrained(settings.pretrained).backend_tokenizer
    except (OSError, ValueError) as error:
        raise FileError(f"{settings.pretrained}: cannot load this pretrained model: {error}") from None
    if model.config.model_type != "bert" or model.config.hidden_act != "gelu":
        raise FileError(
            f"{settings.pretrained}: only BERT-style encoders can be exported, not {model.config.model_type}"
        )
    tokenizer.no_padding()
    tokenizer.no_truncation()
    sizes = {name: getattr(model.config, name) for name in _BERT_SIZES}
    sizes["num_hidden_layers"] = min(sizes["num_hidden_layers"], settings.layers or math.inf)
    return tokenizer, sizes, {f"encoder.bert.{name}": weight for name, weight in model.state_dict().items()}


def _extended(vocabulary: Vocabulary, lessons: list[Lesson]) -> Vocabulary:
    added = {word: None for lesson in lessons for entry in lesson.trusted for word in entry.key[1]}
    return Vocabulary([*vocabulary.words, *(word for word in added if vocabulary[word] == UNKNOWN)])


def _grown(weights: dict[str, torch.Tensor], network: EditNTS) -> Iterator[tuple[str, torch.Tensor]]:
    """A word that is new to the vocabulary starts as a copy of the unknown word."""
    for name, wanted in network.state_dict().items():
        if (weight := weights.get(name)) is not None:
            missing = len(wanted) - len(weight)
            yield name, torch.cat([weight, weight[[UNKNOWN] * missing]]) if missing else weight


def _anchored(examples: list[Example], network: EditNTS) -> list[Example]:
    """Gives each candidate that has no label the starting critic's own opinion, so that it is not forgotten."""

    def open_(example: Example) -> list[bool]:
        return [
            math.isnan(verdict) and math.isnan(score)
            for verdict, score in zip(example.verdicts, example.scores, strict=True)
        ]

    waiting = [example for example in examples if any(open_(example))]
    for example, opinions in zip(waiting, critic_scores(network, waiting), strict=True):
        for index, is_open in enumerate(open_(example)):
            if is_open:
                example.verdicts[index] = float(opinions[index].sigmoid())
    return examples
