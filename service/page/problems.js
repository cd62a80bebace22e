// What went wrong, in words for an editor.

import { counted, size } from "./phrases.js";

// Its message is fit to show. `retry` says whether doing the same again could work.
export class Problem extends Error {
  constructor(message, { code = null, retry = false } = {}) {
    super(message);
    Object.assign(this, { code, retry });
  }
}

const SPLIT = "Split the document and do one piece at a time.";
const TELL = "If it goes on, tell whoever runs this service.";
const FIELDS = {
  text: "your text",
  protect: "your protected words",
  glossary: "your glossary",
  weights: "the fine-tuning",
};

export function unreachable() {
  return new Problem(`The service cannot be reached. Check your connection and try again. ${TELL}`, { retry: true });
}

export function tooLarge(limit) {
  const most = limit ? `The service takes at most ${size(limit)}` : "This is more than the service takes";
  return new Problem(`${most} at once, glossary included. ${SPLIT}`, { code: "body_too_large" });
}

// `error` is the API's own, and is missing when a proxy answered in its place.
export function refusal(response, error, waitSeconds) {
  const again = (message) => new Problem(message, { retry: true });
  switch (response.status) {
    case 401:
      return again("This service needs an API key. Ask whoever runs it for one.");
    case 408:
      return again("Your text took too long to reach the service. Check your connection and try again.");
    case 413:
      return Object.assign(tooLarge(), { code: error?.code });
    case 422: {
      const field = FIELDS[error?.field?.split(".")[0]] ?? `the setting “${error?.field ?? "unknown"}”`;
      const cause = error?.message?.replace(`${error.field}: `, "") ?? "no reason was given";
      if (cause.includes("lone surrogate")) {
        return new Problem(`There is a broken character, such as half an emoji, in ${field}. Take it out.`);
      }
      return new Problem(`The service could not use ${field}: ${cause}.`);
    }
    case 429:
      return again(`The service is still busy. Wait ${counted(waitSeconds, "second")} and try again.`);
    case 502:
    case 503:
      return again(`The service is not ready. Try again in a minute. ${TELL}`);
    case 504:
      return again(`The service ran out of time. ${SPLIT}`);
    default: {
      const id = response.headers.get("X-Request-ID");
      const reference = `error ${response.status}${id ? `, request ${id}` : ""}`;
      return again(`Something went wrong in the service (${reference}). ${TELL}`);
    }
  }
}
