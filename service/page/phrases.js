// How the page words counts, changes and reasons.

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const oneLine = (text) => text.replace(/\s+/g, " ").trim();

export function size(bytes) {
  const [scale, unit] = bytes < 1e6 ? [1e3, "kB"] : [1e6, "MB"];
  return `${Number((bytes / scale).toFixed(1))} ${unit}`;
}

export const sides = (change) =>
  ["old", "text"].map((side) => oneLine(change.pieces.map((piece) => piece[side]).join(" ")));

export function describe(change) {
  const [old, text] = sides(change);
  return old && text ? `Replace “${old}” with “${text}”` : old ? `Take out “${old}”` : `Put in “${text}”`;
}

export function standing(change) {
  if (change.verdict === "rejected") return "Rejected";
  if (change.own) return "Your wording";
  if (change.verdict === "accepted") return "Accepted";
  return change.confidence >= 0.9
    ? "Very likely right"
    : change.confidence >= 0.7
      ? "Probably right"
      : "Check with care";
}

const REASONS = {
  not_english: ["not English", "It does not look like English, and editnts works only on English."],
  too_long: ["too long", "It is too long for editnts to read. Split it into shorter sentences."],
};

// A short label and a full reason, for a sentence that has no changes.
export function whyAlone({ status, reason }) {
  if (status === "skipped") return REASONS[reason] ?? ["skipped", `editnts skipped it, with the code “${reason}”.`];
  if (status === "simplified") return ["your choice", "You chose a wording for it that has no changes."];
  return [
    "no sure change",
    "editnts found no change that it is sure enough of with these settings. " +
      "It also leaves names, numbers, quotations and protected words as they are.",
  ];
}
