// Calls the service. It asks for the key when one is needed, and waits when the queue is full.

import { askForKey, keyHeaders } from "./key.js";
import { refusal, tooLarge, unreachable } from "./problems.js";

const MAX_WAITS = 3;

let known;

// A `task` is {signal, onWait}. `onWait` hears of each pause, in seconds.
export async function limits(task) {
  known ??= (await call("info", {}, task)).limits;
  return known;
}

export const bodySize = (request) => new Blob([JSON.stringify(request)]).size;

export async function simplify(fields, task) {
  const request = { ...fields, offsets: "utf16" };
  // A server that hangs up on a large upload looks like a network fault, so the size is checked here.
  const most = (await limits(task)).max_body_bytes;
  if (bodySize(request) > most) throw tooLarge(most);
  return call("simplify", { method: "POST", body: JSON.stringify(request) }, task);
}

async function call(route, options, { signal, onWait }) {
  for (let waits = 0; ;) {
    const headers = { "Content-Type": "application/json", ...keyHeaders() };
    const response = await fetch(route, { ...options, headers, signal }).catch(() => null);
    const body = await response?.json().catch(() => null);
    signal.throwIfAborted();
    if (!response || (response.ok && !body)) throw unreachable();
    if (response.ok) return body;
    if (response.status === 401 && (await askForKey())) continue;
    const seconds = Number(response.headers.get("Retry-After")) || 5;
    if (response.status !== 429 || waits++ === MAX_WAITS) throw refusal(response, body?.error, seconds);
    onWait?.(seconds);
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  }
}
