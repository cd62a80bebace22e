// One run's suggestions with the person's decisions laid over them. It knows nothing of the page.

import { applied, byPlace, clash, overlap, standingPieces, touches } from "./changes.js";
import { keysFor } from "./decisions.js";

const MAX_SENTENCE_WORDS = 25; // as in model/remaining.py

// Each sentence gains `index`, `source`, `key`, and what stands now: its `changes` and the marks that are `remaining`.
// The methods that decide something return the sentences that they altered.
export class Review {
  #decisions;
  #protected;

  constructor(text, options, { sentences, whole }, decisions, previous) {
    Object.assign(this, { text, format: options.format, sentences, whole });
    this.#decisions = decisions;
    this.#protected = patternFor(options.protect);
    const sources = sentences.map(({ start, end }) => text.slice(start, end));
    const keys = keysFor(sources, previous?.sentences ?? []);
    sentences.forEach((sentence, index) => {
      this.#settle(Object.assign(sentence, { index, source: sources[index], key: keys[index] }));
    });
  }

  result() {
    const pieces = this.sentences.flatMap(({ start, changes }) =>
      standingPieces(changes).map((piece) => ({
        start: start + piece.start,
        end: start + piece.end,
        text: piece.text,
      })),
    );
    return applied(this.text, pieces);
  }

  tally() {
    const tally = { all: 0, accepted: 0, rejected: 0, open: 0 };
    for (const { changes } of this.sentences) {
      tally.all += changes.length;
      for (const { verdict } of changes) tally[verdict ?? "open"]++;
    }
    return tally;
  }

  get canUndo() {
    return this.#decisions.canUndo;
  }

  isDecided(sentence) {
    return Boolean(this.#decisions.get(sentence.key));
  }

  // The sentences in which a decision holds off a suggestion for one of these terms.
  holdingOff(terms) {
    const pattern = patternFor(terms);
    const same = (one, other) => JSON.stringify(one.pieces) === JSON.stringify(other.pieces);
    return this.sentences.filter((sentence) => {
      if (!pattern || !this.isDecided(sentence)) return false;
      const held = sentence.suggested.filter((change) => !sentence.changes.some((other) => same(change, other)));
      return held.some((change) => touchesTerm(change, sentence.source, pattern));
    });
  }

  decide(sentence, change, verdict) {
    return this.#record([[sentence, this.#withVerdict(sentence, [change], verdict)]]);
  }

  decideAll(verdict, wanted) {
    const picked = this.sentences.map((sentence) => [sentence, sentence.changes.filter(wanted)]);
    const some = picked.filter(([, changes]) => changes.length);
    return this.#record(some.map(([sentence, changes]) => [sentence, this.#withVerdict(sentence, changes, verdict)]));
  }

  choose(sentence, wording) {
    const passed = sentence.suggested.filter((change) => !wording.some((chosen) => clash(chosen, change)));
    const changes = [...ruled(wording, "accepted"), ...ruled(passed, "rejected")];
    return this.#record([[sentence, { changes, closed: true }]]);
  }

  reset(sentence) {
    return this.#record([[sentence, undefined]]);
  }

  undo() {
    const keys = this.#decisions.undo();
    return this.sentences.filter(({ key }) => keys.has(key)).map((sentence) => this.#settle(sentence));
  }

  #withVerdict(sentence, changes, verdict) {
    const earlier = this.#decisions.get(sentence.key) ?? { changes: [], closed: false };
    const others = earlier.changes.filter((other) => !changes.some((change) => clash(change, other)));
    return { ...earlier, changes: [...others, ...ruled(changes, verdict)] };
  }

  #record(pairs) {
    if (pairs.length) this.#decisions.record(pairs.map(([sentence, decision]) => [sentence.key, decision]));
    return pairs.map(([sentence]) => this.#settle(sentence));
  }

  #settle(sentence) {
    const decision = this.#decisions.get(sentence.key);
    const decided = decision?.changes.filter((change) => this.#stillHolds(sentence, change)) ?? [];
    const free = (change) => !decision?.closed && !decided.some((other) => clash(change, other));
    sentence.changes = [...decided, ...sentence.suggested.filter(free)].sort((a, b) =>
      byPlace(a.pieces[0], b.pieces[0]),
    );
    sentence.remaining = decision ? sentence.marks.filter((mark) => stillHard(sentence, mark)) : sentence.marks;
    return sentence;
  }

  // Protecting a word outranks an accepted change to it, though not the person's own wording.
  #stillHolds({ start, source }, change) {
    if (change.pieces.some((piece) => this.text.slice(start + piece.start, start + piece.end) !== piece.old))
      return false;
    if (!this.#protected || change.own || change.verdict === "rejected") return true;
    return !touchesTerm(change, source, this.#protected);
  }
}

export const wordingOf = (sentence, changes = sentence.changes) => applied(sentence.source, standingPieces(changes));

const ruled = (changes, verdict) => changes.map((change) => ({ ...change, verdict }));

const touchesTerm = (change, source, pattern) =>
  [...source.matchAll(pattern)].some(({ 0: term, index }) =>
    touches(change, { start: index, end: index + term.length }),
  );

function stillHard(sentence, mark) {
  if (mark.kind === "long_sentence") {
    const now = wordingOf(sentence);
    const isLong = (piece) => piece.split(/\s+/).length > MAX_SENTENCE_WORDS;
    return now === wordingOf(sentence, sentence.suggested) || now.split(/[.!?]\s+(?=\P{Ll})/u).some(isLong);
  }
  const word = sentence.source.slice(mark.start, mark.end).toLowerCase();
  return standingPieces(sentence.changes).every(
    (piece) => !overlap(piece, mark) || piece.text.toLowerCase().includes(word),
  );
}

// Whole words, in any letter case or spacing, as the service matches them.
function patternFor(terms) {
  const escaped = terms.map((term) =>
    term
      .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
      .replace(/ /g, "\\s+")
      .replace(/['’]/g, "['’]"),
  );
  escaped.sort((a, b) => b.length - a.length);
  return terms.length ? new RegExp(`(?<![\\p{L}\\p{N}])(?:${escaped.join("|")})(?![\\p{L}\\p{N}])`, "giu") : null;
}
