// What the person has decided, sentence by sentence. It outlives each run, and every step can be undone.
//
// A decision is {changes, closed}. Its changes carry a verdict, "accepted" or "rejected", and keep their place whatever
// a later run suggests. A sentence is closed once a whole wording was chosen for it, and then takes no new suggestions.

export class Decisions {
  #made = new Map();
  #steps = [];

  get(key) {
    return this.#made.get(key);
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  // Takes [key, decision] pairs as one step. An undefined decision forgets the sentence.
  record(pairs) {
    this.#steps.push(pairs.map(([key]) => [key, this.#made.get(key)]));
    for (const [key, decision] of pairs) this.#made.set(key, decision);
  }

  // Returns the keys of the sentences that it put back.
  undo() {
    const pairs = this.#steps.pop() ?? [];
    for (const [key, decision] of pairs) this.#made.set(key, decision);
    return new Set(pairs.map(([key]) => key));
  }
}
