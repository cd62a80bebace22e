// Cuts a long document into requests, only where each part gets the edits that it would get in the whole.

// The service picks UK or US spelling from this many characters at the start of a text (model/spelling.py).
const SAMPLE = 20_000;

// Raw HTML and definitions of links and footnotes reach across paragraphs. An indented fence may end with its list.
const FAR_REACHING = /<[A-Za-z!?]|\]:|^ {1,3}(?:```|~~~)/m;

// Each part is {start, end, lead}, and is sent as its lead followed by its text.
export function partsOf(text, format) {
  const sample = [...text.slice(0, 2 * SAMPLE)].slice(0, SAMPLE).join("");
  const starts = [0];
  for (const cut of safeCuts(text, format)) {
    if (cut - starts.at(-1) >= sample.length) starts.push(cut);
  }
  const lead = starts.length > 1 ? asCode(sample) : "";
  return starts.map((start, i) => ({ start, end: starts[i + 1] ?? text.length, lead: start ? lead : "" }));
}

// Later parts open with the sample as one piece of code, which sets their spelling but is neither edited nor graded.
// One dot makes way for the backtick, so that the sample ends where it did.
function asCode(sample) {
  return `\`${sample.replace(/[^\p{L}\p{N}\p{M}_£]/gu, ".").replace("..", ".")}\`\n\n`;
}

function* safeCuts(text, format) {
  if (format === "html" || (format === "markdown" && FAR_REACHING.test(text))) return;
  let afterBlank = false;
  let closer = null;
  for (const { 1: line, index } of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const blank = /^[ \t]*$/.test(line);
    if (format !== "markdown") {
      if (!blank && (afterBlank || format === "lines")) yield index;
    } else if (closer) {
      if (closer.test(line)) closer = null;
    } else {
      // After a blank line, a word or a heading at the margin ends every list and quotation.
      if (afterBlank && /^[\p{L}#]/u.test(line)) yield index;
      closer = closerOf(line, index);
    }
    afterBlank = blank;
  }
}

// What ends the fence or the front matter that this line opens.
function closerOf(line, index) {
  const fence =
    /^(?:`{3,}(?=[^`]*$)|~{3,}|\$\$(?!.*\$\$))/.exec(line) ?? (index ? null : /^(?:-{3,}|\+{3})/.exec(line));
  if (fence?.[0] === "$$") return /\$\$|^[ \t]*$/;
  return fence && new RegExp(`^[${fence[0][0]}]{${fence[0].length},}[ \\t]*$`);
}
