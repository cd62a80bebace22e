// Moving through a review and deciding, by mouse and by keyboard.

import { byPlace, clash, rewriting } from "./changes.js";
import { byId, element, onSubmit, setUsable } from "./elements.js";
import { listFindings } from "./findings.js";
import { showGrade } from "./grade.js";
import { inspect } from "./inspector.js";
import { counted, describe } from "./phrases.js";
import { selectedTerm, termAt } from "./selection.js";
import { withLineEnds } from "./source.js";
import { speak, toast } from "./status.js";
import { addEntry, protect } from "./terms-panel.js";
import { draw, placeAt, point, redraw } from "./tracked.js";
import { showView } from "./views.js";

const sheet = byId("tracked");

let review = null;
let place = null; // {sentence, change?, mark?}

export function startReviewing(next) {
  const same = review?.text === next.text && place && next.sentences[place.sentence.index];
  review = next;
  place = same ? nearest(same, place.change) : (neighbour(null, 1) ?? null);
  refresh(() => draw(review));
}

// After a decision or a run a change is a new object, or is gone.
function nearest(sentence, old) {
  const change = old && (sentence.changes.find((other) => clash(other, old)) ?? sentence.changes[0]);
  return { sentence, change };
}

// The change after or before a place, or undefined at the end of the text.
function neighbour(from, step) {
  const { sentences } = review;
  for (let i = from?.sentence.index ?? (step > 0 ? 0 : sentences.length - 1); sentences[i]; i += step) {
    const here = sentences[i] === from?.sentence && (from.change?.pieces[0] ?? from.mark);
    const ahead = sentences[i].changes.filter(({ pieces }) => !here || byPlace(pieces[0], here) * step > 0);
    if (ahead.length) return { sentence: sentences[i], change: ahead.at(step > 0 ? 0 : -1) };
  }
  return undefined;
}

function refresh(paint) {
  const inText = sheet.contains(document.activeElement);
  paint();
  const { all, accepted, rejected, open } = review.tally();
  const counts = Object.entries({ accepted, rejected }).filter(([, count]) => count);
  const decided = counts.map(([verdict, count]) => ` · ${count.toLocaleString("en")} ${verdict}`);
  byId("tally").replaceChildren(element("b", {}, counted(all, "change")), ...decided);
  byId("accept-all").textContent = open && rejected ? "Accept the rest" : "Accept all";
  setUsable(byId("accept-all"), accepted < all);
  setUsable(byId("reject-all"), rejected < all);
  setUsable(byId("undo"), review.canUndo);
  listFindings(review, visit);
  showGrade(review);
  moveTo(place, { focus: inText, scroll: inText });
}

function moveTo(next, { focus = false, scroll = true } = {}) {
  const inPanel = byId("inspector").contains(document.activeElement) && document.activeElement;
  place = next;
  const target = point(place);
  inspect(review, place, choose);
  if (focus) (place?.change ? target : sheet).focus({ preventScroll: true });
  else if (inPanel?.isConnected && !inPanel.offsetParent) byId("inspector-title").focus();
  if (scroll) target.scrollIntoView({ block: "nearest" });
}

function visit(found) {
  showView("changes");
  moveTo(found);
  if (found.mark?.kind === "long_sentence") byId("wordings").open = true;
  byId("inspector-title").focus();
}

function step(by) {
  const focus = sheet.contains(document.activeElement);
  moveTo(neighbour(place, by) ?? neighbour(null, by), { focus });
  if (!focus) speak(`${byId("inspector-title").textContent}. ${describe(place.change)}.`);
}

function altered(sentences, message) {
  place &&= nearest(place.sentence, place.change);
  refresh(() => redraw(sentences));
  speak(message);
}

function decide(verdict) {
  const { sentence, change } = place;
  const sentences = review.decide(sentence, change, verdict);
  const next = neighbour(place, 1);
  place = next ?? place;
  const coming = next ? `Next: ${describe(next.change)}.` : "That was the last change.";
  altered(
    sentences,
    `${describe(change)}: ${verdict}. ${next && sheet.contains(document.activeElement) ? "" : coming}`,
  );
  moveTo(place);
}

function choose(changes) {
  altered(review.choose(place.sentence, changes), "The sentence has the wording that you chose.");
}

function undo() {
  if (!review.canUndo) return;
  const earlier = new Set(review.sentences.flatMap(({ changes }) => changes));
  const sentences = review.undo();
  if (sentences.length === 1) {
    const [sentence] = sentences;
    place = { sentence, change: sentence.changes.find((change) => !earlier.has(change)) };
  }
  altered(sentences, "Undone.");
  moveTo(place);
}

function wordsHere() {
  const { sentence, change, mark } = place;
  const spans = change?.pieces ?? [mark];
  return termAt(review.text, sentence.start + spans[0].start, sentence.start + spans.at(-1).end, review.format);
}

function protectHere() {
  const words = wordsHere();
  if (words) protect(words);
  else toast("This change takes out no words, so there are none to protect. Reject it instead.");
}

function openWordings() {
  byId("wordings").open = true;
  byId("wordings").querySelector("button, textarea").focus();
}

const KEYS = {
  arrowright: () => step(1),
  arrowdown: () => step(1),
  arrowleft: () => step(-1),
  arrowup: () => step(-1),
  home: () => moveTo(neighbour(null, 1), { focus: true }),
  end: () => moveTo(neighbour(null, -1), { focus: true }),
  a: () => decide("accepted"),
  r: () => decide("rejected"),
  p: protectHere,
  w: openWordings,
  u: undo,
  enter: () => byId("accept").focus(),
  " ": () => byId("accept").focus(),
};

sheet.addEventListener("keydown", (event) => {
  const action = KEYS[event.key.toLowerCase()];
  if (!action || !placeAt(event.target)?.change || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey)
    return;
  event.preventDefault();
  action();
});
// A screen reader can put the focus on any change, without a click.
sheet.addEventListener("focusin", ({ target }) => {
  const found = placeAt(target);
  if (found?.change && found.change !== place?.change) moveTo(found, { scroll: false });
});
sheet.addEventListener("click", ({ target }) => {
  const found = placeAt(target);
  if (found) moveTo(found, { focus: Boolean(found.change) && getSelection().isCollapsed, scroll: false });
});
byId("inspector").addEventListener("keydown", ({ key }) => key === "Escape" && moveTo(place, { focus: true }));

byId("accept").onclick = () => decide("accepted");
byId("reject").onclick = () => decide("rejected");
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("undo").onclick = undo;
byId("protect-this").onclick = protectHere;
byId("protect-selected").onmousedown = (event) => event.preventDefault(); // some browsers would drop the selection
byId("protect-selected").onclick = () => protect(selectedTerm(review));
byId("reset-sentence").onclick = () => {
  if (review.isDecided(place.sentence)) altered(review.reset(place.sentence), "The sentence is back as suggested.");
};
byId("reject-all").onclick = () => {
  altered(
    review.decideAll("rejected", ({ verdict }) => verdict !== "rejected"),
    "Every change is rejected.",
  );
};
byId("accept-all").onclick = () => {
  const waiting = review.tally().open ? undefined : "rejected";
  altered(
    review.decideAll("accepted", ({ verdict }) => verdict === waiting),
    "Accepted.",
  );
};
onSubmit("own", () => {
  const { source } = place.sentence;
  choose(rewriting(source, withLineEnds(byId("own-wording").value, source)));
});
onSubmit("mend", (form) => addEntry(wordsHere(), byId("mend-wording").value, form));
