// The original: typed, pasted or opened. A textarea turns every line end into LF, so a file's own text is kept here.

import { byId } from "./elements.js";
import { BOM, MAX_BYTES, readText } from "./files.js";
import { size } from "./phrases.js";
import { Problem } from "./problems.js";

const FORMATS = { txt: "text", text: "text", md: "markdown", markdown: "markdown", html: "html", htm: "html" };
const EXTENSIONS = { markdown: "md", html: "html" };
const LINE_END = /\r\n?|\n/;

export const EXAMPLE = `Before your knee operation

Please discontinue the medication seven days prior to the procedure. In the event that you experience oedema or \
persistent nausea, notify your physician immediately. You will be required to remain in hospital for approximately \
two nights, and a nurse will show you the exercises.

Patients who are taking an anticoagulant must bring the packet and the most recent letter from their own doctor to \
the ward on the morning of the day that they come in. Bring a warm coat.
`;

const box = byId("source");

let opened = null; // {name, bom, text, shown}

export function sourceText() {
  return box.value === opened?.shown ? opened.text : withLineEnds(box.value);
}

// Gives typed text the line ends of the text that it replaces, or else of the opened file.
export function withLineEnds(typed, replaced = "") {
  return typed.replaceAll("\n", (replaced.match(LINE_END) ?? opened?.text.match(LINE_END))?.[0] ?? "\n");
}

// The name and the content of the file to save.
export function asFile(text, format) {
  const name = opened?.name.replace(/\.[^.]*$/, "-plain$&") ?? `plain.${EXTENSIONS[format] ?? "txt"}`;
  return [name, (opened?.bom ?? "") + text];
}

export async function openFile(file) {
  const extension = /\.([^.]*)$/.exec(file.name)?.[1].toLowerCase();
  if (!Object.hasOwn(FORMATS, extension)) {
    throw new Problem(`“${file.name}” is not a .txt, .md or .html file. Copy its text and paste it here instead.`);
  }
  const content = await readText(file);
  const bom = content.startsWith(BOM) ? BOM : "";
  const text = content.slice(bom.length);
  if (!text.trim()) throw new Problem(`“${file.name}” is empty.`);
  setText(text, FORMATS[extension], { name: file.name, bom, text });
}

export function setText(text, format = "text", file = null) {
  box.value = text;
  byId("format").value = format;
  opened = file && { ...file, shown: box.value };
  refresh();
}

function refresh() {
  const empty = !box.value;
  byId("example").hidden = !empty;
  byId("clear").hidden = empty && !opened;
  const what = opened ? `From “${opened.name}”.` : `Text, Markdown or HTML, up to ${size(MAX_BYTES)}.`;
  byId("source-note").textContent = `${what} Your text goes to this service only, and is not stored.`;
}

box.addEventListener("input", refresh);
refresh();
