// Tells the person what is going on: progress, problems and short notes.

import { byId } from "./elements.js";
import { Problem } from "./problems.js";

const TOAST_MS = 6000;
const QUICK_MS = 400;

let fading;
let revealing = null;

// For screen readers alone, where the page already shows it.
export function speak(message) {
  byId("spoken").textContent = message;
}

export function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => byId("toast").replaceChildren(), TOAST_MS);
}

// `share` is how much is done, or null if that cannot be known. A quick run shows nothing, so the page does not jump.
export function showProgress(message, share) {
  byId("working-text").textContent = message;
  if (share === null) byId("progress").removeAttribute("value");
  else byId("progress").value = share;
  byId("tracked").setAttribute("aria-busy", "true");
  revealing ??= setTimeout(() => {
    byId("working").hidden = false;
    speak(byId("working-text").textContent);
  }, QUICK_MS);
}

export function hideProgress() {
  clearTimeout(revealing);
  revealing = null;
  byId("tracked").removeAttribute("aria-busy");
  hide(byId("working"));
}

export function showProblem(problem, more = "") {
  if (!(problem instanceof Problem)) reportError(problem);
  const message = problem instanceof Problem ? problem.message : `The page hit a fault of its own (${problem}).`;
  byId("trouble").hidden = false;
  byId("trouble-text").textContent = `${message} ${more}`.trim();
  byId("retry").hidden = !problem.retry;
  byId("trouble").scrollIntoView({ block: "nearest" });
}

export function hideProblem() {
  hide(byId("trouble"));
  byId("trouble-text").replaceChildren();
}

// Wraps an event handler so that its failure is shown.
export const reporting =
  (action) =>
  async (...values) => {
    try {
      await action(...values);
    } catch (problem) {
      showProblem(problem);
    }
  };

function hide(box) {
  if (box.contains(document.activeElement)) document.querySelector(".views [aria-pressed=true]").focus();
  box.hidden = true;
}
