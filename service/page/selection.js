// Turns selected text into a term that the service can match.

import { byId } from "./elements.js";
import { oneLine } from "./phrases.js";
import { originOf } from "./tracked.js";

const WORD = /[\p{L}\p{N}\p{M}]/u;

// The whole words that a span touches, without markup or the punctuation round them.
export function termAt(text, start, end, format) {
  if (start >= end) return "";
  while (WORD.test(text[start] ?? "") && WORD.test(text[start - 1] ?? "")) start--;
  while (WORD.test(text[end - 1] ?? "") && WORD.test(text[end] ?? "")) end++;
  let term = text.slice(start, end);
  if (format === "markdown") term = term.replace(/\]\([^()]*\)|[[*]|\b_+|_+\b/g, "");
  if (format === "markdown" || format === "html") {
    term = term
      .replace(/<[^<>]*>/g, "")
      .replaceAll("&nbsp;", " ")
      .replaceAll("&amp;", "&");
  }
  return oneLine(term).replace(/^[ ,.;:!?"“”‘’]+|(?<![ ,.;:!?"“”‘’])[ ,.;:!?"“”‘’]+$/g, "");
}

// What is selected among the tracked changes. A new word stands for the words that it replaces.
export function selectedTerm({ text, format }) {
  const selection = getSelection();
  if (selection.isCollapsed) return "";
  const range = selection.getRangeAt(0);
  const walker = document.createTreeWalker(byId("tracked"), NodeFilter.SHOW_TEXT);
  let [start, end] = [Infinity, 0];
  for (let node; (node = walker.nextNode());) {
    const from = node === range.startContainer ? range.startOffset : 0;
    const to = node === range.endContainer ? range.endOffset : node.length;
    if (from === to || !range.intersectsNode(node)) continue;
    const origin = originOf(node);
    start = Math.min(start, origin.added ? origin.start : origin.start + from);
    end = Math.max(end, origin.added ? origin.end : origin.start + to);
  }
  return termAt(text, start, end, format);
}
