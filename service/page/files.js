// Text in and out: files and the clipboard.

import { element } from "./elements.js";
import { size } from "./phrases.js";
import { Problem } from "./problems.js";

export const BOM = "\ufeff";
export const MAX_BYTES = 2_000_000;

export function checkSize(bytes, name) {
  if (bytes <= MAX_BYTES) return;
  throw new Problem(`${name} is too big: this page takes up to ${size(MAX_BYTES)}. Split it into smaller pieces.`);
}

// The text encodes back to the same bytes, so it keeps any byte order mark.
export async function readText(file) {
  checkSize(file.size, `“${file.name}”`);
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Problem(`“${file.name}” could not be read. Check that it is a file, and that it is still there.`);
  });
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    if (!text.includes("\0")) return text; // UTF-16 can pass for UTF-8 that is full of NULs
  } catch {
    // It gets the same advice.
  }
  throw new Problem(
    `“${file.name}” is not UTF-8 text, so it was not opened. Save it again as UTF-8, or paste its text.`,
  );
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function copy(text) {
  try {
    return await navigator.clipboard.writeText(text);
  } catch {
    // A page on plain http has no navigator.clipboard, but may still answer a copy event of its own.
  }
  let copied = false;
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    copied = true;
  };
  document.addEventListener("copy", fill);
  document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!copied)
    throw new Problem("Your browser did not allow copying. Open “Result”, select the text and copy it there.");
}
