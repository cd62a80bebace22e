"""New words follow the input's UK or US spelling."""

import re
from functools import cache
from typing import Literal

from editnts.model.tokens import Words

Variety = Literal["uk", "us"]

_OUR = "(?:behavi|col|fav|flav|harb|hon|hum|lab|neighb|od|rum|tum|vap|endeav|arm|vig|sav)"
_IZE = (
    "(?:apolog|author|categor|character|critic|custom|emphas|final|general|hospital|immun|initial|item|legal|maxim|memor"
    "|minim|modern|normal|optim|organ|penal|priorit|real|recogn|special|stabil|standard|steril|summar|util|visual)"
)
# Each rule: what stands before, the UK letters, the US letters, and what stands after.
_RULES = [
    (f"(?:un|dis|mis)?{_OUR}", "our", "or", "(?:s|ed|ing|ful|less|able|ably|ites?|hoods?|al|ers?)?"),
    (f"(?:un|re)?{_IZE}", "is", "iz", "(?:e|es|ed|ers?|ing|ations?)"),
    ("(?:ana|para)ly", "s", "z", "(?:e|ed|ing)"),
    ("(?:cent|fib|theat|(?:milli)?lit|(?:kilo|centi|milli)met)", "re", "er", "s?"),
    ("(?:cance|trave|labe|mode|counse|signa|fue|tota)", "ll", "l", "(?:ed|ing|ers?|ors?)"),
    ("(?:defen|offen)", "c", "s", "es?"),
    ("(?:an|leuk|isch|hyp(?:o|er)[a-z]{3,6})", "ae", "e", "mi[ac]"),
    ("(?:p|h|gyn|an|f)", "ae", "e", "(?:diatric|morrhage|moglobin|matoma|moptysis|cology|sthesia|sthetic|ces)"),
    ("", "oe", "e", "(?:dema|dematous|sophagus|sophageal|strogen)"),
    ("(?:diarrh|amenorrh|dyspn|apn)", "oe", "e", "a"),
    ("(?:fulfi|enro)", "l", "ll", "(?:s|ment)?"),
    ("gr", "e", "a", "y"),
    ("m", "ou", "o", "ld[sy]?"),
    ("ag", "e", "", "ing"),
    ("s", "c", "k", "eptical"),
    ("j", "ewellery", "ewelry", ""),
]
_UK, _US = ([rf"({before}){rule[side]}({after})\b" for before, *rule, after in _RULES] for side in (0, 1))
_UK_SIGNS = re.compile(rf"£|\b(?:{'|'.join(_UK)}|whilst|programme|licence|cheque|nhs|hmrc)")
_US_SIGNS = re.compile(rf"\b(?:{'|'.join(_US)})")
_SAMPLE_CHARACTERS = 20_000


def variety_of(text: str) -> Variety:
    """By the signs near the start of the text. With none, it is US."""
    sample = text[:_SAMPLE_CHARACTERS].lower()
    return "uk" if len(_UK_SIGNS.findall(sample)) > len(_US_SIGNS.findall(sample)) else "us"


@cache
def respell(words: Words, variety: Variety) -> Words:
    """For the table's words only: the cache must never hold a user's."""
    signs, rules, side = (_US_SIGNS, _US, 1) if variety == "uk" else (_UK_SIGNS, _UK, 2)
    text = " ".join(words)
    if not signs.search(text):
        return words
    for rule, spellings in zip(rules, _RULES, strict=True):
        text = re.sub(rf"\b{rule}", rf"\g<1>{spellings[side]}\g<2>", text)
    return tuple(text.split())
