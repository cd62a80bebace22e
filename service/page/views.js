// Switches between the original, the changes and the result.

import { byId } from "./elements.js";

const VIEWS = ["source", "changes", "result"];

export const currentView = () => VIEWS.find((view) => !byId(`${view}-view`).hidden);

export function showView(name) {
  for (const view of VIEWS) {
    byId(`${view}-view`).hidden = view !== name;
    byId(`show-${view}`).setAttribute("aria-pressed", String(view === name));
  }
  // Beside the original they would speak of a text that may since have been edited.
  byId("outputs").hidden = byId("findings").hidden = name === "source";
}
