// The forms and lists for protected words and the glossary.

import { byId, element, fillList, onPick, onSubmit } from "./elements.js";
import { download, readText } from "./files.js";
import { readGlossary, writeGlossary } from "./glossary-file.js";
import { counted } from "./phrases.js";
import { hideProblem, reporting, toast } from "./status.js";
import { Terms, checked } from "./terms.js";

export const terms = new Terms();

export const protect = reporting((words) => {
  const term = checked(words);
  if (!term) return toast("Select the words in your text first.");
  terms.addProtected(term);
  toast(`“${term}” is protected. It stays as it is everywhere.`);
});

export const addEntry = reporting((words, replacement, form) => {
  const [term, wording] = [checked(words), checked(replacement)];
  if (!term) return toast("Type the word to replace first.");
  terms.addEntries([[term, wording]]);
  form.reset();
  toast(wording ? `The glossary now has “${wording}” for “${term}”.` : `The glossary now cuts “${term}”.`);
});

function list(name, items, termOf, labelOf, remove) {
  byId(`${name}-count`).textContent = items.length.toLocaleString("en");
  fillList(byId(`${name}-list`), items, (item) => {
    const button = element("button", { onclick: () => remove(termOf(item)) }, "Remove");
    button.setAttribute("aria-label", `Remove ${termOf(item)}`);
    return [element("span", {}, labelOf(item)), button];
  });
}

function refresh() {
  list("protected", terms.protect, String, String, (term) => terms.removeProtected(term));
  const entry = ([term, wording]) => `${term} → ${wording || "(cut)"}`;
  list(
    "glossary",
    terms.glossary,
    ([term]) => term,
    entry,
    (term) => terms.removeEntry(term),
  );
  byId("unsaved").textContent = terms.unsaved;
  byId("unsaved").hidden = !terms.unsaved;
}

async function openGlossary(file) {
  const entries = readGlossary(await readText(file), file.name);
  hideProblem();
  terms.addEntries(entries);
  toast(`Read ${counted(entries.length, "term")} from “${file.name}”.`);
}

onSubmit("protect-form", (form) => {
  protect(byId("protect-term").value);
  form.reset();
});
onSubmit("glossary-form", (form) => {
  addEntry(byId("glossary-term").value, byId("glossary-wording").value, form);
  byId("glossary-term").focus();
});
onPick("glossary-open", "glossary-file", reporting(openGlossary));
byId("glossary-download").onclick = () => download("glossary.csv", writeGlossary(terms.glossary));
terms.addEventListener("change", refresh);
refresh();
