// Shows the reading grade of the original and of the text as it stands. The service does all the counting.

import { bodySize, limits, simplify } from "./api.js";
import { byId } from "./elements.js";

const PAUSE_MS = 400;
const MEANING = "Flesch-Kincaid grade: roughly the years of school that a reader needs. Lower is easier.";

let grading = new AbortController();
let original = {};

export async function showGrade(review) {
  grading.abort();
  grading = new AbortController();
  const task = { signal: grading.signal };
  const { text, format, whole } = review;
  if (original.text !== text || original.format !== format) original = { text, format };
  const first = original;
  if (whole) first.grade = whole.readability.before.fkgl;
  const now = review.result();
  const known = () => (now === text ? first.grade : now === whole?.text ? whole.readability.after.fkgl : undefined);
  show(first.grade, known(), MEANING);
  if (known() !== undefined) return;
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  try {
    task.signal.throwIfAborted();
    if (first.grade === undefined) first.grade = await gradeOf(text, format, task);
    show(first.grade, now === text ? first.grade : await gradeOf(now, format, task), MEANING);
  } catch (problem) {
    if (task.signal.aborted) return;
    const why = problem.code?.endsWith("too_large") ? "It is too long to grade in one go." : problem.message;
    show(first.grade ?? null, null, `The text as it stands has no grade. ${why}`);
  }
}

// Only the reply's grade of its input is read. Protecting the text's words spares the service the model's work.
async function gradeOf(text, format, task) {
  const { max_terms: terms, max_body_bytes: bytes } = await limits(task);
  const words = [...new Set(text.toLowerCase().match(/[a-z]{1,30}/g))];
  const room = Math.floor((bytes - bodySize({ text }) - 100) / 33);
  const protect = words.slice(0, Math.max(0, Math.min(terms, room)));
  return (await simplify({ text, format, protect }, task)).readability.before.fkgl;
}

// Undefined is a grade on its way, and null is none.
function show(before, now, note) {
  const figure = (grade) => (grade === undefined ? "…" : grade === null ? "–" : grade.toFixed(1));
  byId("grade-before").textContent = figure(before);
  byId("grade-now").textContent = figure(now);
  byId("grade-note").textContent = before === null && note === MEANING ? "There is no English prose to grade." : note;
}
