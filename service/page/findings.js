// Lists what is still hard, and the sentences that were left alone.

import { byId, element, fillList } from "./elements.js";
import { oneLine, whyAlone } from "./phrases.js";

const EXCERPT = 80;

export function listFindings(review, onVisit) {
  const row = ({ place, text, label }) => {
    const content = [element("span", {}, oneLine(text.slice(0, EXCERPT))), " ", element("small", {}, label)];
    return [element("button", { onclick: () => onVisit(place) }, ...content)];
  };
  const hard = review.sentences.flatMap((sentence) =>
    sentence.remaining.map((mark) => ({
      place: { sentence, mark },
      text: sentence.source.slice(mark.start, mark.end),
      label: mark.kind.replaceAll("_", " "),
    })),
  );
  const alone = review.sentences
    .filter(({ changes }) => !changes.length)
    .map((sentence) => ({ place: { sentence }, text: sentence.source, label: whyAlone(sentence)[0] }));
  for (const [name, items] of Object.entries({ hard, alone })) {
    byId(`${name}-count`).textContent = items.length.toLocaleString("en");
    fillList(byId(`${name}-list`), items, row);
  }
  const decided = review.sentences.some(({ changes }) =>
    changes.some(({ verdict, own }) => own || verdict === "rejected"),
  );
  byId("hard-note").textContent = [
    hard.length ? "Pick one to mend it yourself." : "No hard words or long sentences were found.",
    decided ? "Wording that you kept or wrote yourself is not checked." : "",
  ].join(" ");
}
