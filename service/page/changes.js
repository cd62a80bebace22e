// Arithmetic on changes. suggestions.js gives their shape.

export const overlap = (a, b) => (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end);

export const touches = (change, span) => change.pieces.some((piece) => overlap(piece, span));

export const clash = (one, other) => one.pieces.some((piece) => touches(other, piece));

export const byPlace = (a, b) => a.start - b.start || a.end - b.end;

// An undecided change counts as made.
export const standingPieces = (changes) =>
  changes.flatMap((change) => (change.verdict === "rejected" ? [] : change.pieces)).sort(byPlace);

export function applied(text, pieces) {
  let result = "";
  let at = 0;
  for (const piece of pieces) {
    result += text.slice(at, Math.max(at, piece.start)) + piece.text;
    at = Math.max(at, piece.end);
  }
  return result + text.slice(at);
}

// The one change, from the first word that differs to the last, that turns `old` into `text`.
export function rewriting(old, text) {
  const [before, after] = [old, text].map((side) => side.match(/\s+|\S+/g) ?? []);
  const most = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const middle = (words) => words.slice(head, words.length - tail).join("");
  const start = before.slice(0, head).join("").length;
  const piece = { start, end: start + middle(before).length, old: middle(before), text: middle(after) };
  return old === text ? [] : [{ pieces: [piece], own: true }];
}
