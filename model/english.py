"""What a bundle knows of English beside its network: where sentences end, Penn tags, and which words are English."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import regex
from nltk.tag.perceptron import PerceptronTagger
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from editnts.model.tokens import OPAQUE, Token, fold

_CLITIC = regex.compile(r"(?i)(.+?)(n't|'s|'re|'ve|'ll|'d|'m)")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--[\p{Latin}\p{Common}]]{2}", regex.V1)
_STRAIGHT = str.maketrans("’‘“”", "''\"\"")
_CONTINUES = regex.compile(r"[\p{Ll},;:)]")
_PARTICLES = regex.compile(r"(?<= \p{Lu}\w+|^\p{Lu}\w+)(?: (?:de|la|le|du|di|da|del|van|von|der|al))+(?= \p{Lu})")
_PUNKT_WINDOW = 20_000


class _Contexts(dict[str, int]):
    """Punkt's own defaultdict would keep every unseen word of every user."""

    def __missing__(self, word: str) -> int:
        return 0


class English:
    """Built from the JSON that `training.english` writes."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.parameters = parameters
        punkt, saved = PunktParameters(), parameters["punkt"]
        punkt.abbrev_types = set(saved["abbrev_types"])
        punkt.collocations = {tuple(pair) for pair in saved["collocations"]}
        punkt.sent_starters = set(saved["sent_starters"])
        punkt.ortho_context = _Contexts(saved["ortho_context"])
        self._punkt = PunktSentenceTokenizer(punkt)
        self._tagger = PerceptronTagger.decode_json_obj(parameters["tagger"])
        self._english = frozenset(parameters["english_words"])
        self._foreign = frozenset(parameters["foreign_words"])
        familiarity = parameters.get("familiarity", {})  # a bundle without it finds no hard words
        self.familiar = frozenset(familiarity.get("familiar", ()))
        self.not_names = frozenset(familiarity.get("not_names", ()))

    def sentences(self, text: str) -> Iterator[tuple[int, int]]:
        """The spans of one paragraph's sentences. Lazy: Punkt is slow on long runs of dots."""
        start = len(text) - len(text.lstrip())
        for end, following in self._breaks(text):
            if not _CONTINUES.match(text, following):
                yield start, end
                start = following
        if start < len(text):
            yield start, len(text.rstrip())

    def _breaks(self, text: str) -> Iterator[tuple[int, int]]:
        """Where one sentence ends and the next begins."""
        offset = 0
        while offset < len(text):
            spans = list(self._punkt.span_tokenize(text[offset : offset + _PUNKT_WINDOW].translate(_STRAIGHT)))
            last = offset + _PUNKT_WINDOW >= len(text)
            # A window's last break may rest on half a word, so the next window decides it again.
            sure = spans if last or len(spans) < 3 else spans[:-1]
            for (_, end), (following, _) in pairwise(sure):
                yield offset + end, offset + following
            offset += _PUNKT_WINDOW if last or len(sure) < 2 else sure[-1][0]

    def tags(self, words: Sequence[str]) -> list[str]:
        """One Penn tag a token. The treebank splits clitics: "it's" gets its verb's tag, "don't" that of "do"."""
        pieces = [split_clitic("code" if word == OPAQUE else word.translate(_STRAIGHT)) for word in words]
        tagged = iter(self._tagger.tag([piece for parts in pieces for piece in parts]))
        tags = []
        for parts in pieces:
            found = [next(tagged)[1] for _ in parts]
            tags.append(found[0] if found[-1] == "RB" else found[-1])
        return tags

    def is_english(self, tokens: Sequence[Token]) -> bool:
        """A vote among the words. Capitalised ones may be names, so they vote only where most words are.

        A foreign word counts double, since other languages borrow from English far more than it does from them.
        """
        words = _PARTICLES.sub("", " ".join(token.text for token in tokens if token.text[0].isalpha())).split()
        common = words[:1] + [word for word in words[1:] if not word[0].isupper()]
        voters = [fold(word) for word in (common if 3 * len(common) > len(words) else words)]
        english = sum(word in self._english for word in voters)
        foreign = sum(word in self._foreign or bool(_OTHER_SCRIPT.search(word)) for word in voters)
        return english >= 2 * foreign and (len(voters) < 5 or 5 * english >= len(voters))


def split_clitic(word: str) -> Sequence[str]:
    match = _CLITIC.fullmatch(word) if "'" in word else None
    return match.groups() if match else (word,)
