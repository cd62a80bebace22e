// Runs the text through the service whenever it or a setting changes, and hands over the result.

import { Decisions } from "./decisions.js";
import { byId, onPick } from "./elements.js";
import { checkSize, copy, download } from "./files.js";
import { counted, oneLine } from "./phrases.js";
import { Problem } from "./problems.js";
import { Review } from "./review.js";
import { startReviewing } from "./reviewing.js";
import { termAt } from "./selection.js";
import { settings, watchSettings } from "./settings.js";
import { EXAMPLE, asFile, openFile, setText, sourceText } from "./source.js";
import { hideProblem, hideProgress, reporting, showProblem, showProgress, speak, toast } from "./status.js";
import { suggest } from "./suggestions.js";
import { protect, terms } from "./terms-panel.js";
import { currentView, showView } from "./views.js";

const PAUSE_MS = 200;
const EXCERPT = 40;

let decisions = new Decisions();
let review = null;
let reviewed = ""; // the options that it was made with
let saved = null; // the last result that was copied or downloaded
let running = null;

const optionsNow = () => ({ format: byId("format").value, ...settings(), ...terms.options() });
const isFresh = () => review?.text === sourceText() && reviewed === JSON.stringify(optionsNow());

function stop() {
  running?.abort();
  running = null;
  hideProgress();
}

// Starting a run aborts the one before, so a late reply never replaces a newer one.
async function run(view, pauseMs = 0) {
  running?.abort();
  hideProblem();
  const { signal } = (running = new AbortController());
  const [text, options] = [sourceText(), optionsNow()];
  let share = null;
  const onPart = (done) => {
    share = done;
    showProgress(share === null ? "Simplifying…" : `Simplifying… ${Math.floor(share * 100)}% done`, share);
  };
  const onWait = (seconds) =>
    showProgress(`The service is busy. Trying again in ${counted(seconds, "second")}.`, share);
  try {
    if (!text.trim()) throw new Problem("There is no text yet. Paste some, or open a file.");
    checkSize(new Blob([text]).size, "Your text");
    onPart(null);
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    signal.throwIfAborted(); // or its progress would show, with no run left to hide it
    const suggestions = await suggest(text, options, { signal, onPart, onWait });
    signal.throwIfAborted();
    const earlier = review ? JSON.parse(reviewed).glossary : {};
    review = new Review(text, options, suggestions, decisions, review);
    reviewed = JSON.stringify(options);
    stop();
    startReviewing(review);
    present(view ?? currentView());
    speak(`${counted(review.tally().all, "change")} to review.`);
    noteHeldOff(Object.keys(options.glossary).filter((term) => options.glossary[term] !== earlier[term]));
  } catch (problem) {
    if (!signal.aborted) fail(problem);
  }
}

// A glossary term is no longer marked as hard, so nothing else would show that it is still there.
function noteHeldOff(newTerms) {
  const held = review.holdingOff(newTerms);
  if (!held.length) return;
  toast(
    `Your earlier decisions keep the glossary out of ${counted(held.length, "sentence")}, ` +
      `from “${oneLine(held[0].source.slice(0, EXCERPT))}…”. To let it in, use “Reset this sentence”.`,
  );
}

function fail(problem) {
  stop();
  showProblem(problem, currentView() === "source" ? "" : "What you see is from your earlier settings.");
}

function present(view) {
  const leaving = currentView() === "source" && view === "changes";
  if (view === "result") byId("result").value = review.result();
  showView(view);
  if (leaving) byId("tracked").querySelector("[tabindex='0']")?.focus();
  if (leaving && !byId("tracked").contains(document.activeElement)) byId("tally").focus();
}

// A review that is being made again stays in view, and can be decided on, until the new one is ready.
function open(view) {
  if (currentView() !== "source" || isFresh()) present(view);
  else run(view);
}

function settingsChanged() {
  if (currentView() !== "source") run(null, PAUSE_MS);
  else if (running) run("changes", PAUSE_MS);
}

function startOver() {
  stop();
  hideProblem();
  [decisions, review] = [new Decisions(), null];
  showView("source");
}

const hasUnsavedWork = () => decisions.canUndo && review.result() !== saved;
const mayDiscard = () =>
  !hasUnsavedWork() || confirm("You have not copied or downloaded your result. Start again anyway?");

const load = reporting(async (file) => {
  if (!mayDiscard()) return;
  await openFile(file);
  startOver();
  run("changes");
});

// The result must not go out without a setting that the person has just changed, such as a protected word.
const handingOver = (give) =>
  reporting(async () => {
    if (running) return toast("The text is still being simplified. Try again when it is done.");
    const result = review.result();
    await give(result);
    saved = result;
  });

// After a run has failed the result can still be taken, or the work would be lost with the service.
function cautions() {
  const { open } = review.tally();
  const stale = isFresh() ? "" : " It is from your earlier settings.";
  return stale + (open ? ` It includes ${counted(open, "change")} that you have not checked.` : "");
}

byId("copy").onclick = handingOver(async (result) => {
  await copy(result);
  toast(`Copied.${cautions()}`);
});
byId("download").onclick = handingOver((result) => {
  const [name, content] = asFile(result, review.format);
  download(name, content);
  toast(`Downloaded “${name}”.${cautions()}`);
});

byId("simplify").onclick = byId("show-changes").onclick = () => open("changes");
byId("show-result").onclick = () => open("result");
byId("show-source").onclick = () => showView("source");
byId("retry").onclick = () => run(currentView() === "source" ? "changes" : null);
byId("cancel").onclick = () => fail(new Problem("Cancelled.", { retry: true }));
byId("source").addEventListener("input", stop);
byId("format").onchange = settingsChanged;
byId("example").onclick = () => {
  setText(EXAMPLE);
  run("changes");
};
byId("clear").onclick = () => {
  if (!mayDiscard()) return;
  setText("");
  startOver();
  byId("source").focus();
};
byId("protect-typed").onclick = () => {
  const { value, selectionStart, selectionEnd } = byId("source");
  protect(termAt(value, selectionStart, selectionEnd, byId("format").value));
};
onPick("open", "file", load);
watchSettings(settingsChanged);
terms.addEventListener("change", settingsChanged);

// Left to itself, the browser would leave the page to show a dropped file.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (type === "drop") load(event.dataTransfer.files[0]);
  });
}
addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());
