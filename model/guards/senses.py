"""Negation, conditions, bounds, time order, cause, force and measures keep their sense, in whatever wording."""

from collections import Counter
from itertools import product

import regex

from editnts.model.program import Swap
from editnts.model.tokens import Words

Sense = tuple[str, ...]

# Each sense, and the phrases that carry it. One marked "?" may also mean something else, or nothing of this kind.
_LEXICON = {
    "not": """not, no, never, neither, nor, none, nothing, nobody, without, don't, doesn't, didn't, isn't, aren't,
        wasn't, weren't, hasn't, haven't, hadn't, won't, wouldn't, ?fail, ?fails, ?failed, ?failing, ?failure, ?lack,
        ?lacks, ?lacked, ?lacking, ?absent, ?absence, ?devoid, ?refrain, ?exempt, ?prohibited, ?forbidden, ?banned,
        ?barred, ?regardless, ?irrespective, ?asymptomatic, ?free of, ?whether or not, ?no matter, ?void, ?withhold,
        ?avoid""",
    "not can": "cannot, can't, can not, couldn't, could not, unable, ?incapable, not able, may not",
    "not may": "may not, might not",
    "not should": "shouldn't",
    "forbid": "must not, shall not, mustn't, may not, ?not permitted to, ?not allowed to, ?prohibited from",
    "waive": """need not, not have to, not need to, not required to, not obliged to, not obligated to, no obligation to,
        don't have to, doesn't have to, don't need to, doesn't need to""",
    "must": """must, shall, have to, has to, had to, having to, required to, obliged to, obligated to, need to, needs
        to, ?needed to, ?require, ?requires, ?required, ?mandatory, ?compulsory, ?necessary, ?obligation, ?incumbent""",
    "should": "should, ought to, ?advised to, ?recommended, ?advisable",
    "may": """may, might, ?permitted to, ?allowed to, ?entitled to, ?possible, ?possibly, ?reserve the right, ?reserves
        the right""",
    "can": """can, could, ?able to, ?capable of, ?permitted to, ?allowed to, ?entitled to, ?possible, ?ability to,
        ?eligible, ?available, ?visible, ?edible, ?potential to, ?have the right to, ?has the right to, ?option to""",
    "if": """if, provided that, providing that, as long as, so long as, in the event, on condition, on the condition,
        ?in case, ?provided, ?providing, ?where, ?assuming, ?to the extent, ?in cases where, ?whether, should you""",
    "when": """when, whenever, ?where, ?at the time, ?at such time, ?upon, ?once, ?as, ?in cases where, ?each time, ?any
        time""",
    "unless": "unless",
    "except": """except, other than, apart from, aside from, excluding, with the exception of, save for, not including,
        not counting, ?leaving out, ?besides""",
    "only": "only, solely, exclusively, ?just, ?merely, ?simply, ?sole, ?mere, ?alone, ?purely",
    "least": "at least, minimum, no less than, not less than, no fewer than, ?lowest, ?smallest, ?least",
    "most": """at most, ?up to, maximum, no more than, not more than, not exceeding, not to exceed, ?highest, ?largest,
        ?most, ?top, ?longest""",
    "more": """more than, greater than, higher than, in excess of, upwards of, exceed, exceeds, exceeded, exceeding,
        ?over, ?above, ?beyond, ?past""",
    "less": "less than, fewer than, lower than, ?under, ?below",
    "about": "approximately, roughly, ?about, ?around, ?an estimated, ?circa, ?in the region of",
    "almost": "almost, nearly, ?virtually, ?practically",
    "before": """before, prior to, in advance of, prior, ?advance, ?ahead of, ?preceding, ?precede, ?precedes,
        ?preceded, ?previous, ?previously, ?earlier, ?beforehand, ?past, ?first, ?last, ?in advance, ?formerly,
        ?predeceases, ?in front of""",
    "after": """after, subsequent to, ?following, ?subsequently, ?thereafter, ?later, ?afterwards, ?afterward, ?upon,
        ?once, ?postoperative, ?postoperatively, ?postpartum""",
    "early": "as early as",
    "late": "as late as",
    "until": "until, till, ?pending",
    "by": "no later than, not later than, on or before, ?by",
    "because": """because, ?due to, owing to, as a result of, on account of, by reason of, by virtue of, ?in light of,
        ?in view of, ?as, ?since, ?given that, ?on the grounds, ?secondary to, ?caused by, ?thanks to""",
    "therefore": "therefore, thus, hence, consequently, as a result, ?accordingly, ?so, ?as such, ?for this reason",
    "or": "or, and/or, ?alternatively",
    "day": "day, days, daily, diem",
    "week": "week, weeks, weekly",
    "month": "month, months, monthly",
    "year": "year, years, yearly, annual, annually, annum",
    "hour": "hour, hours, hourly",
}
MEASURES = frozenset(
    """zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion trillion
    dozen half third quarter twice double triple percent cent minutes seconds fortnight decade decades century centuries
    mg mcg g kg ml l mmol mm cm m km gram grams milligram milligrams microgram micrograms kilogram kilograms litre
    litres liter liters millilitres milliliters metre metres meter meters kilometre kilometres kilometer kilometers
    centimetres centimeters millimetres millimeters mile miles inch inches ounce ounces pound pounds acre acres hectare
    hectares tonne tonnes ton tons dollar dollars euro euros teaspoon teaspoons tablespoon tablespoons""".split()
)
_NEGATIVE_PREFIX = regex.compile(r"(?:un|in|im|il|ir|non|dis)\p{L}{4}|non-|\p{L}{3,}less$")
_DEGREES = frozenset(
    """necessarily always completely entirely fully wholly totally exactly precisely quite very particularly especially
    significantly substantially materially greatly much directly normally usually generally typically often""".split()
)
"""After a negation these are the meaning: "not always safe" is far from "not safe"."""
_AUXILIARIES = frozenset({"not", "be", "also", "have", "no", "the", "then"})
_EFFECTS = frozenset(
    """accrue affect affected become binding cease considered constitute construed continue deemed effect effective
    entitled expire extend final forfeit governed interpreted lapse liable limited mean power prevail regarded remain
    responsible right same subject survive terminate void""".split()
)
_WINDOW = 3


def _phrases() -> dict[Words, set[Sense]]:
    phrases: dict[Words, set[Sense]] = {(word,): {(word,)} for word in MEASURES}
    for sense, listed in _LEXICON.items():
        for phrase in map(str.strip, listed.split(",")):
            senses = phrases.setdefault(tuple(phrase.lstrip("?").split()), set())
            senses.update([tuple(sense.split()), *[()] * phrase.startswith("?")])
    return phrases


_PHRASES = _phrases()
_CUES = frozenset(word for phrase in _PHRASES for word in phrase)
_LONGEST = max(map(len, _PHRASES))


def keeps_sense(words: Words, swap: Swap) -> bool:
    """Whether some reading of the changed words, with their neighbours, has the senses of some reading of the old."""
    start, end, new = swap
    left, right = words[max(0, start - _WINDOW) : start], words[end : end + _WINDOW]
    if _DEGREES.intersection(words[start:end]) and _DEGREES.isdisjoint(new) and senses_in(left) & {"not", "forbid"}:
        return False
    if "shall" in words[start:end] and "must" in new and _declares(words, words.index("shall", start)):
        return False
    if _CUES.isdisjoint((*words[start:end], *new)):
        return True
    before, after = _found(left + words[start:end] + right), _found(left + new + right)
    return not _readings(before - after).isdisjoint(_readings(after - before))


def _declares(words: Words, shall: int) -> bool:
    """Whether "shall" states an effect ("liability shall be limited") or follows "No one". Neither is a "must"."""
    verb = next((word for word in words[shall + 1 :] if word not in _AUXILIARIES and not word.endswith("ly")), "")
    return verb in _EFFECTS or words[0] in ("no", "nothing", "neither", "none") or "apply" in words[shall : shall + 3]


def senses_in(words: Words, *, sure: bool = True) -> set[str]:
    """The senses that these words surely carry, or else all that they may."""
    options = (_PHRASES[phrase] for phrase in _found(words) if phrase in _PHRASES)
    return {name for senses in options if not (sure and () in senses) for sense in senses for name in sense}


def _senses(phrase: Words) -> set[Sense]:
    return _PHRASES.get(phrase) or {(), ("not",), ("not", "can")}


def _found(words: Words) -> Counter[Words]:
    """The longest phrases, left to right, and words such as "insufficient" that may hide a "not"."""
    found: Counter[Words] = Counter()
    at = 0
    while at < len(words):
        size = _LONGEST if words[at] in _CUES else 0
        while size and words[at : at + size] not in _PHRASES:
            size -= 1
        if size or _NEGATIVE_PREFIX.match(words[at]):
            found[words[at : at + (size or 1)]] += 1
        at += size or 1
    return found


def _readings(phrases: Counter[Words]) -> set[Sense]:
    return {tuple(sorted(sum(choice, ()))) for choice in product(*map(_senses, phrases.elements()))}
