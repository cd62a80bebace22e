// The protected words and the glossary, which this browser remembers. Terms that differ only in case are one term.

import { oneLine } from "./phrases.js";
import { Problem } from "./problems.js";

const STORED = "editnts.terms";
const FORMAT = 1;
const MAX_LENGTH = 200; // as in model/options.py

export const fold = (term) => term.toLowerCase();

// The tidied text of a term or a replacement.
export function checked(cell, where = "") {
  const text = oneLine(cell);
  if ([...text].length > MAX_LENGTH)
    throw new Problem(`${where}A word or phrase can have at most ${MAX_LENGTH} characters.`);
  if (/[\p{Cc}\p{Cs}]/u.test(text))
    throw new Problem(`${where}This holds an invisible or broken character. Type it again.`);
  return text;
}

// Emits "change". `protect` is a list of terms and `glossary` a list of [term, replacement].
export class Terms extends EventTarget {
  protect = [];
  glossary = [];
  unsaved = null; // why the lists will not be remembered
  #foreign = false;

  constructor() {
    super();
    this.#load();
    addEventListener("storage", ({ key }) => {
      if (key !== STORED) return;
      this.#load(); // or this tab's next save would undo the other's
      this.dispatchEvent(new Event("change"));
    });
  }

  options() {
    return { protect: this.protect, glossary: Object.fromEntries(this.glossary) };
  }

  addProtected(term) {
    this.#save({ protect: [term, ...this.protect.filter((other) => fold(other) !== fold(term))] });
  }

  removeProtected(term) {
    this.#save({ protect: this.protect.filter((other) => other !== term) });
  }

  addEntries(entries) {
    const added = new Set(entries.map(([term]) => fold(term)));
    this.#save({ glossary: [...entries, ...this.glossary.filter(([term]) => !added.has(fold(term)))] });
  }

  removeEntry(term) {
    this.#save({ glossary: this.glossary.filter(([other]) => other !== term) });
  }

  #load() {
    try {
      const { format, protect, glossary } = JSON.parse(localStorage.getItem(STORED));
      this.#foreign = format > FORMAT;
      if (this.#foreign)
        this.unsaved = "Your saved lists are from a newer editnts. They are untouched, but not in use here.";
      else
        Object.assign(this, { protect: protect.map(oneLine), glossary: glossary.map((entry) => entry.map(oneLine)) });
    } catch {
      // Nothing is stored, storage is turned off, or what is there is not ours.
    }
  }

  #save(lists) {
    Object.assign(this, lists);
    if (!this.#foreign) {
      try {
        localStorage.setItem(
          STORED,
          JSON.stringify({ format: FORMAT, protect: this.protect, glossary: this.glossary }),
        );
        this.unsaved = null;
      } catch {
        this.unsaved = "This browser cannot remember your lists. Download the glossary to keep it.";
      }
    }
    this.dispatchEvent(new Event("change"));
  }
}
