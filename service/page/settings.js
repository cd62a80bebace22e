// The level and the weights.

import { byId, onSubmit } from "./elements.js";

const OPERATIONS = ["add", "keep", "delete"];
const LEVELS = {
  light: "Only the surest changes.",
  standard: "Changes that are likely to be right.",
  strong: "More changes, and more mistakes. It may drop an aside.",
};

const form = byId("settings");

// The sliders run from 0.1 to 10, so their ends are the service's greatest ratio apart.
const weight = (name) => Number((10 ** (byId(name).value / 4)).toPrecision(2));

export function settings() {
  return {
    level: form.elements.level.value,
    weights: Object.fromEntries(OPERATIONS.map((name) => [name, weight(name)])),
  };
}

export function watchSettings(onChange) {
  const changed = () => {
    label();
    onChange();
  };
  form.addEventListener("input", changed);
  onSubmit("settings", changed);
  byId("reset-weights").onclick = () => {
    for (const name of OPERATIONS) byId(name).value = 0;
    changed();
  };
  label();
}

function label() {
  byId("level-note").textContent = LEVELS[form.elements.level.value];
  for (const name of OPERATIONS) {
    byId(`${name}-value`).textContent = `× ${weight(name)}`;
    byId(name).setAttribute("aria-valuetext", `times ${weight(name)}`);
  }
}
