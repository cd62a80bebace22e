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

// The keys for a text's sentences. Copies of a sentence read alike, so each takes the key of the `earlier` sentence,
// {source, key}, that stood in its place. Counting them would move decisions when a copy is added or edited.
export function keysFor(sources, earlier) {
  const olds = earlier.map(({ source }) => source);
  const most = Math.min(sources.length, olds.length);
  let [head, tail] = [0, 0];
  while (head < most && sources[head] === olds[head]) head++;
  while (tail < most && sources.at(-1 - tail) === olds.at(-1 - tail)) tail++;
  if (head < tail) head = Math.min(head, most - tail);
  else tail = Math.min(tail, most - head);
  const keys = sources.map((_, i) =>
    i < head ? earlier[i].key : i < sources.length - tail ? undefined : earlier.at(i - sources.length).key,
  );
  const used = new Set(keys);

  // Between the unchanged ends, a sentence is known by both its neighbours, then by one, then by itself.
  for (const reach of [[-1, 0, 1], [0, 1], [-1, 0], [0]]) {
    const setting = (all, i) => JSON.stringify(reach.map((step) => all[i + step]));
    const free = new Map();
    for (let i = olds.length - 1; i >= 0; i--) {
      if (used.has(earlier[i].key)) continue;
      const name = setting(olds, i);
      if (!free.has(name)) free.set(name, []);
      free.get(name).push(earlier[i].key);
    }
    if (!free.size) break;
    for (const i of keys.keys()) used.add((keys[i] ??= free.get(setting(sources, i))?.pop()));
  }

  // The lowest free number, so that a sentence that is typed back in finds its decision again.
  const counts = new Map();
  return sources.map((source, i) => {
    if (keys[i]) return keys[i];
    let count = (counts.get(source) ?? 0) + 1;
    while (used.has(`${count} ${source}`)) count++;
    counts.set(source, count);
    return `${count} ${source}`;
  });
}
