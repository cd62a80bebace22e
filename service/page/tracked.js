// Draws the text with its changes. Only the blocks near the screen are drawn, so a long document stays quick.

import { byPlace, overlap } from "./changes.js";
import { byId, element } from "./elements.js";
import { describe, standing } from "./phrases.js";

const BLOCK_CHARACTERS = 3000;
const sheet = byId("tracked");

const places = new WeakMap(); // element → {sentence, change?, mark?}
const origins = new WeakMap(); // text node → {start, end, added}, in the document

let text = "";
let blocks = new Map(); // element → {start, end, sentences, drawn}
let slots = []; // for each sentence, {block, start, end, span}

const nearScreen = new IntersectionObserver(
  (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && drawBlock(target)),
  { root: sheet, rootMargin: "1500px" },
);

export function placeAt(node) {
  while (node && !places.has(node)) node = node.parentNode;
  return places.get(node);
}

export const originOf = (node) => origins.get(node);

export function draw(review) {
  const top = review.text === text ? sheet.scrollTop : 0;
  ({ text } = review);
  nearScreen.disconnect();
  blocks = new Map();
  slots = [];
  let block = open(0);
  let at = 0;
  for (const sentence of review.sentences) {
    const reach = [sentence.changes, sentence.suggested, ...sentence.alternatives]
      .flat()
      .flatMap(({ pieces }) => pieces);
    const start = Math.max(at, sentence.start + Math.min(0, ...reach.map((piece) => piece.start)));
    const end = Math.max(sentence.end, ...reach.map((piece) => sentence.start + piece.end));
    // A block ends with a line, unless the text has hardly any line ends.
    const newline = text.slice(at, start).lastIndexOf("\n") + 1;
    if (at - blocks.get(block).start > BLOCK_CHARACTERS * (newline ? 1 : 5)) {
      blocks.get(block).end = newline ? at + newline : start;
      block = open(blocks.get(block).end);
    }
    blocks.get(block).sentences.push(sentence);
    slots.push({ block, start, end, span: null });
    at = end;
  }
  for (const [div, { start, end }] of blocks) {
    div.append(original(start, end));
    nearScreen.observe(div);
  }
  sheet.replaceChildren(...blocks.keys());
  drawBlock(sheet.firstChild);
  sheet.scrollTop = top;
}

export function redraw(sentences) {
  for (const sentence of sentences) if (slots[sentence.index].span) drawSentence(sentence);
}

// Marks the place, and makes its change the text's one tab stop. Returns the element that stands for it.
export function point(place) {
  for (const old of sheet.querySelectorAll(".current")) {
    old.classList.remove("current");
    if (old.tabIndex === 0) old.tabIndex = -1;
  }
  sheet.tabIndex = place?.change ? -1 : 0;
  if (!place) return sheet;
  const slot = slots[place.sentence.index];
  drawBlock(slot.block);
  const target = place.change ?? place.mark;
  const isTarget = (found) => found && target && (found.change ?? found.mark) === target;
  const spans = [...slot.span.children].filter((span) => isTarget(places.get(span)));
  for (const span of [slot.span, ...spans]) span.classList.add("current");
  if (place.change) spans[0].tabIndex = 0;
  return spans[0] ?? slot.span;
}

function open(start) {
  const div = element("div", {});
  blocks.set(div, { start, end: text.length, sentences: [], drawn: false });
  return div;
}

function drawBlock(div) {
  const block = blocks.get(div);
  if (!block || block.drawn) return;
  block.drawn = true;
  div.replaceChildren();
  let at = block.start;
  for (const sentence of block.sentences) {
    const slot = slots[sentence.index];
    slot.span = element("span", { className: "sentence" });
    places.set(slot.span, { sentence });
    drawSentence(sentence);
    div.append(element("span", { className: "between" }, original(at, slot.start)), slot.span);
    at = slot.end;
  }
  div.append(element("span", { className: "between" }, original(at, block.end)));
}

function drawSentence(sentence) {
  const { span, start, end } = slots[sentence.index];
  const pieces = sentence.changes.flatMap((change) => change.pieces.map((piece) => ({ ...piece, change })));
  span.replaceChildren();
  let at = start - sentence.start;
  for (const piece of pieces.sort(byPlace)) {
    span.append(...kept(sentence, at, piece.start), changed(sentence, piece));
    at = Math.max(at, piece.end);
  }
  span.append(...kept(sentence, at, end - sentence.start));
}

function* kept(sentence, from, to) {
  const edges = sentence.remaining.flatMap(({ start, end }) => [start, end]).filter((edge) => from < edge && edge < to);
  for (const edge of [...new Set(edges), to].sort((a, b) => a - b)) {
    if (edge <= from) continue;
    const [hard, long] = marksOn(sentence, { start: from, end: edge });
    const span = element("span", {}, original(sentence.start + from, sentence.start + edge));
    span.classList.toggle("hard", Boolean(hard));
    span.classList.toggle("long", Boolean(long));
    if (hard) places.set(span, { sentence, mark: hard });
    yield span;
    if (long?.end === edge) yield element("span", { className: "tag" });
    from = edge;
  }
}

function changed(sentence, piece) {
  const { change } = piece;
  const [start, end] = [sentence.start + piece.start, sentence.start + piece.end];
  const span = element("span", { className: `change ${change.verdict ?? ""}` });
  span.classList.toggle("long", Boolean(marksOn(sentence, piece)[1]));
  if (piece.old) span.append(element("del", {}, original(start, end)));
  if (piece.text) {
    const added = element("ins", {}, piece.text);
    origins.set(added.firstChild, { start, end, added: true });
    span.append(added);
  }
  if (piece.start === change.pieces[0].start) {
    span.tabIndex = -1;
    span.setAttribute("role", "button");
    span.setAttribute("aria-label", `${describe(change)}. ${standing(change)}.`);
  }
  places.set(span, { sentence, change });
  return span;
}

const marksOn = ({ remaining }, span) =>
  ["hard_word", "long_sentence"].map((kind) => remaining.find((mark) => mark.kind === kind && overlap(mark, span)));

function original(start, end) {
  // A lone CR ends a line in a file but not on a page. The swap keeps every offset.
  const node = document.createTextNode(text.slice(start, end).replace(/\r(?!\n)/g, "\n"));
  origins.set(node, { start, end, added: false });
  return node;
}
