// Fetches a document's suggestions and sorts them by sentence.
//
// A sentence is {start, end, status, reason, suggested: [change], alternatives: [[change]], marks: [{kind, start, end}]}.
// A change is {pieces: [{start, end, old, text}], confidence}; its pieces stand or fall together.
// Pieces and marks count from the start of their sentence, so a decision still fits when text above it is edited.

import { simplify } from "./api.js";
import { partsOf } from "./parts.js";

const ALTERNATIVES = 3;

// Before each part, `task.onPart` hears what share is done, or null if the text goes whole.
export async function suggest(text, options, task) {
  const parts = partsOf(text, options.format);
  const sentences = [];
  let reply;
  for (const { start, end, lead } of parts) {
    task.onPart(parts.length > 1 ? start / text.length : null);
    const request = { ...options, text: lead + text.slice(start, end) };
    reply = await simplify({ ...request, alternatives: ALTERNATIVES }, task).catch((problem) => {
      if (problem.code !== "work_too_large") throw problem;
      return simplify(request, task); // alternatives multiply the work
    });
    for (const sentence of sentencesOf(reply, start - lead.length)) sentences.push(sentence);
  }
  return { sentences, whole: parts.length === 1 ? reply : null };
}

function sentencesOf(reply, shift) {
  const reports = reply.sentences;
  const changes = share(reports, changesOf(reply.edits), ({ pieces }) => [pieces[0].start, pieces.at(-1).end]);
  const marks = share(reports, reply.remaining, ({ start, end }) => [start, end]);
  return reports.map(({ start, end, status, reason, alternatives = [] }, i) => {
    const within = (span) => ({ ...span, start: span.start - start, end: span.end - start });
    const placed = (change) => ({ ...change, pieces: change.pieces.map(within) });
    return {
      start: start + shift,
      end: end + shift,
      status,
      reason,
      suggested: changes[i].map(placed),
      alternatives: alternatives.map(({ edits }) => changesOf(edits).map(placed)),
      marks: marks[i].map(within),
    };
  });
}

function changesOf(edits) {
  const changes = new Map();
  for (const { op, text, start, end, change, confidence } of edits) {
    if (op === "KEEP") continue;
    if (!changes.has(change)) changes.set(change, { pieces: [], confidence });
    const { pieces } = changes.get(change);
    if (op === "DELETE") pieces.push({ start, end, old: text, text: "" });
    else if (pieces.at(-1)?.end === start) pieces.at(-1).text += text;
    else pieces.push({ start, end, old: "", text });
  }
  return [...changes.values()];
}

// Gives each item to the last sentence that it reaches: a change may take the space on either side of its own.
function share(reports, items, spanOf) {
  const shares = reports.map(() => []);
  let owner = 0;
  for (const item of items) {
    const [start, end] = spanOf(item);
    while (reports[owner + 1]?.start < Math.max(end, start + 1)) owner++;
    shares[owner].push(item);
  }
  return shares;
}
