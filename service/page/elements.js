// Finds and makes elements. Strings only ever become text nodes, so a document's markup cannot run.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// `disabled` would drop the keyboard's focus from a button that has just been used.
export function setUsable(button, usable) {
  button.setAttribute("aria-disabled", String(!usable));
}

export function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action(event.target);
  });
}

export function onPick(buttonId, inputId, action) {
  const input = byId(inputId);
  byId(buttonId).onclick = () => input.click();
  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // or picking the same file again would do nothing
    if (file) action(file);
  };
}

const ROWS = 30;

// Shows a long list a few rows at a time. `row` returns an item's content, which holds one button.
export function fillList(list, items, row, shown = Math.max(ROWS, list.children.length - 1)) {
  const focused = [...list.children].findIndex((item) => item.contains(document.activeElement));
  const rows = items.slice(0, shown).map(row);
  if (items.length > shown) {
    const onclick = () => fillList(list, items, row, shown + ROWS);
    rows.push([element("button", { onclick }, `Show more (${(items.length - shown).toLocaleString("en")} left)`)]);
  }
  list.replaceChildren(...rows.map((content) => element("li", {}, ...content)));
  if (focused < 0) return;
  const nearest = list.children[Math.min(focused, rows.length - 1)];
  (nearest?.querySelector("button") ?? list.closest("details").querySelector("summary")).focus();
}
