// The panel under the text. It shows the change, the hard word or the sentence that the person is on.

import { byId, element, setUsable } from "./elements.js";
import { counted, oneLine, sides, standing, whyAlone } from "./phrases.js";
import { wordingOf } from "./review.js";

export function inspect(review, place, onChoose) {
  const { sentence, change, mark } = place ?? {};
  const word = mark?.kind === "hard_word" ? sentence.source.slice(mark.start, mark.end) : "";
  const [title, ...content] = subject(review, place, word);
  byId("inspector-title").textContent = title;
  byId("inspector-text").replaceChildren(...content);
  byId("accept").hidden = byId("reject").hidden = !change;
  byId("protect-this").hidden = !change && !word;
  byId("mend").hidden = !word;
  byId("wordings").hidden = !sentence;
  const any = review.sentences.some(({ changes }) => changes.length);
  for (const id of ["previous", "next"]) byId(id).hidden = !any;
  if (sentence) showWordings(review, sentence, onChoose);
}

function subject(review, place, word) {
  if (!place)
    return ["No changes", "editnts suggests nothing here. Click a sentence to see why, or try a stronger level."];
  const { sentence, change, mark } = place;
  if (change) {
    const before = review.sentences.slice(0, sentence.index).reduce((sum, { changes }) => sum + changes.length, 0);
    const [number, all] = [before + sentence.changes.indexOf(change) + 1, review.tally().all];
    const [old, text] = sides(change);
    const [taken, put] = [element("del", {}, old), element("ins", {}, text)];
    return [
      `Change ${number.toLocaleString("en")} of ${all.toLocaleString("en")} · ${standing(change)}`,
      ...(old && text ? [taken, " becomes ", put] : old ? ["Take out ", taken] : ["Put in ", put]),
    ];
  }
  if (word) return ["Hard word", element("span", { className: "hard" }, word), " may be new to your readers."];
  if (mark) return ["Long sentence", "Readers may lose the thread. Try saying it in two sentences."];
  if (!sentence.changes.length) return ["Sentence left alone", whyAlone(sentence)[1]];
  return ["Sentence", `It has ${counted(sentence.changes.length, "change")}. Click one to accept or reject it.`];
}

function showWordings(review, sentence, onChoose) {
  const now = wordingOf(sentence);
  const offers = new Map(); // by wording, so that none is offered twice
  const offer = (label, changes) => offers.set(wordingOf(sentence, changes), { label, changes });
  offer("Suggested", sentence.suggested);
  for (const changes of sentence.alternatives) offer("Alternative", changes);
  offer("Original", []);
  const others = offers.size - Number(offers.has(now));
  byId("wordings-title").textContent = others
    ? `Other wordings for this sentence (${others})`
    : "Rewrite this sentence";

  const list = byId("wording-list");
  const focused = [...list.children].findIndex((item) => item.contains(document.activeElement));
  const present = new Set(oneLine(now).split(" "));
  const items = [...(others ? offers : [])].map(([wording, { label, changes }]) => {
    const words = oneLine(wording)
      .split(" ")
      .flatMap((word) => [" ", present.has(word) ? word : element("b", {}, word)]);
    const button = element("button", { onclick: () => onChoose(changes) }, element("small", {}, label), ...words);
    button.setAttribute("aria-pressed", String(wording === now));
    return element("li", {}, button);
  });
  list.replaceChildren(...items);
  list.children[focused]?.firstChild.focus();

  // A draft stays until the sentence itself changes, so a run that ends meanwhile does not wipe it.
  const own = byId("own-wording");
  if (own.dataset.from !== now) own.value = own.dataset.from = now;
  setUsable(byId("reset-sentence"), review.isDecided(sentence));
}
