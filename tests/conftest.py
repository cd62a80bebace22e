import pytest
from hypothesis import settings

from editnts import Simplifier
from editnts.model.bundle import DEFAULT_BUNDLE, read_bundle
from editnts.model.cache import SentenceCache
from editnts.model.candidates import candidates
from editnts.model.reading import Reading
from editnts.model.table import Entry, Table
from editnts.model.tokens import tokenize, words_of

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def simplifier():
    """With no cache, or a test that compares two ways to one reply would compare a reply with itself."""
    simplifier = Simplifier(device="cpu")
    simplifier._engine._cache = SentenceCache(0)
    return simplifier


@pytest.fixture(scope="session")
def english():
    return read_bundle(DEFAULT_BUNDLE).english


@pytest.fixture(scope="session")
def offered(english):
    """The sentences that a table of "old > new" rules could give, one change at a time, with no critic to stop them."""

    def outputs(text, *rules, **options):
        sides = (rule.split(">") for rule in rules)
        table = Table(Entry(words_of(old), tuple(token.text for token in tokenize(new))) for old, new in sides)
        changes = candidates(Reading(text, english), table, **options)
        return [text[: change.start] + change.text + text[change.end :] for change in changes]

    return outputs
