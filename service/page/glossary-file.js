// The glossary as the CSV file that `editnts simplify --glossary` reads (model/glossary.py).

import { BOM } from "./files.js";
import { Problem } from "./problems.js";
import { checked, fold } from "./terms.js";

const FORMAT = 1;
const MAX_TITLE_ROWS = 20;

// The names that the two columns go by.
const COLUMNS = [
  `term, terms, word, words, phrase, word or phrase, term or phrase, jargon, find, from, source, source term, original,
  original term, old, before, complex, hard, complex term, complex word, hard word, medical term, legal term,
  technical term, avoid, instead of, do not use, don t use, don t say, replace`,
  `replacement, replacements, replace with, with, wording, substitute, alternative, to, target, target term, new, after,
  simple, simpler, simplified, suggestion, plain, plain english, plain language, plain term, plain word, plain words,
  plain wording, simple term, simple word, lay term, preferred, preferred term, prefer, use, use instead, say, try`,
].map((names) => new Set(names.split(/,\s+/)));

export function writeGlossary(entries) {
  // A tab keeps a spreadsheet from running the cell as a formula, and our readers trim it. The BOM is for Excel.
  const cell = (text) => `"${text.replace(/^[=+\-@]/, "\t$&").replaceAll('"', '""')}"`;
  const rows = entries.map((entry) => entry.map(cell).join(","));
  return BOM + [`# editnts glossary ${FORMAT}`, "term,replacement", ...rows, ""].join("\r\n");
}

export function readGlossary(content, name) {
  const where = (line) => `“${name}”, line ${line}: `;
  const fail = (line, message) => {
    throw new Problem(where(line) + message);
  };
  const lines = content
    .replace(BOM, "")
    .split(/\r\n?|\n/)
    .map((line, i) => withoutDirective(line, i + 1, fail));
  const { rows, header, columns, width } = tableOf(lines, fail);
  const entries = new Map();
  for (const { line, cells } of rows) {
    if (header && cells?.join() === header.join()) continue;
    if (!cells) fail(line, "A quotation mark is out of place, or a cell holds a line break.");
    if (cells.length <= Math.max(...columns) || filled(cells) > width) {
      fail(line, "Each row needs a term and its replacement. Check its commas, or add the header term,replacement.");
    }
    const [term, wording] = columns.map((column) => checked(cells[column], where(line)));
    if (!term) fail(line, "The term is empty.");
    const [, earlier = wording] = entries.get(fold(term)) ?? [];
    if (fold(earlier) !== fold(wording))
      fail(line, `“${term}” has two replacements, “${earlier}” and “${wording}”. Keep one.`);
    if (!entries.has(fold(term))) entries.set(fold(term), [term, wording]);
  }
  if (!entries.size && !header) throw new Problem(`“${name}” is empty.`);
  return [...entries.values()];
}

// Blanks the format line and Excel's sep= line, so that the others keep their numbers.
function withoutDirective(line, number, fail) {
  const format = /^[\s"]*#\s*editnts\s+glossary\b\s*(\d*)/i.exec(line);
  if (format && Number(format[1]) !== FORMAT) fail(number, `This editnts reads only glossary format ${FORMAT}.`);
  return format || /^"?sep=.["\t;,]*$/i.test(line) ? "" : line;
}

// The delimiter is the one that reveals a header, or else the one that cuts the most rows.
function tableOf(lines, fail) {
  const tables = [..."\t;,|"].map((delimiter) => rowsOf(lines, delimiter));
  for (const rows of tables) {
    const place = rows
      .slice(0, MAX_TITLE_ROWS + 1)
      .findIndex(({ cells }) => columnsOf(cells).every((found) => found.length));
    if (place < 0) continue;
    const { line, cells: header } = rows[place];
    if (columnsOf(header).some((found) => found.length > 1)) fail(line, "Two columns mean the same. Rename one.");
    const columns = columnsOf(header).flat();
    const above = rows[place - 1];
    if (above?.line === line - 1 && columns.every((column) => above.cells?.[column])) {
      fail(above.line, "A full row stands above the header. Move it down, or leave an empty row under it.");
    }
    return { rows: rows.slice(place + 1), header, columns, width: filled(header) };
  }
  const fits = tables.map((rows) => rows.filter(({ cells }) => cells?.length > 1).length);
  const best = fits.indexOf(Math.max(...fits));
  if (best === 1 && fits[1] === fits[2]) {
    fail(tables[1][0].line, "Either commas or semicolons could part the columns. Add a header row.");
  }
  // With no header, lone cells are a title only if an empty row sets them apart.
  const rows = tables[best];
  const first = rows.findIndex(({ cells }) => !cells || cells.filter(Boolean).length > 1);
  const titled = first > 0 && first <= MAX_TITLE_ROWS && rows[first - 1].line + 1 < rows[first].line;
  if (first > 0 && !titled) fail(rows[0].line, "This could be a title or half a row. Add the header term,replacement.");
  return { rows: titled ? rows.slice(first) : rows, columns: [0, 1], width: 2 };
}

// The rows that hold anything. A row with bad quoting has null for its cells.
function rowsOf(lines, delimiter) {
  const cell = new RegExp(` *(?:"((?:[^"]|"")*)" *|(?![ "])([^${delimiter}]*))([${delimiter}]|$)`, "y");
  const cellsOf = (text) => {
    const cells = [];
    cell.lastIndex = 0;
    for (let found; (found = cell.exec(text));) {
      cells.push((found[1]?.replaceAll('""', '"') ?? found[2]).trim());
      if (!found[3]) return cells;
    }
    return null;
  };
  return lines.map((text, i) => ({ line: i + 1, cells: cellsOf(text) })).filter(({ cells }) => !cells || filled(cells));
}

const filled = (cells) => cells.findLastIndex(Boolean) + 1;

function columnsOf(cells) {
  const plain = (cell) =>
    fold(cell.replace(/(?<=[a-z])(?=[A-Z])|\([^()]*\)/g, " "))
      .match(/[\p{L}\p{N}]+/gu)
      ?.join(" ");
  const names = (cells ?? []).map(plain);
  return COLUMNS.map((known) => names.flatMap((name, column) => (known.has(name) ? [column] : [])));
}
