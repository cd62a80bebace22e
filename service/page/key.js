// The API key, and the dialog that asks for it.

import { byId, onSubmit } from "./elements.js";

const STORED = "editnts.key.1";
const dialog = byId("key-dialog");

let key = "";
let asking = null;

try {
  key = sessionStorage.getItem(STORED) ?? "";
} catch {
  // With storage turned off, the key lasts until the page is loaded again.
}

// A header holds bytes, and the service compares them with the key's UTF-8.
export const keyHeaders = () => (key ? { "X-API-Key": String.fromCharCode(...new TextEncoder().encode(key)) } : {});

// Resolves to whether a key was given.
export function askForKey() {
  asking ??= new Promise((resolve) => {
    byId("key-note").textContent = key
      ? "That key was not accepted. Check it and try again."
      : "Whoever runs this service can give you one.";
    dialog.returnValue = "";
    dialog.onclose = () => {
      asking = null;
      resolve(dialog.returnValue === "given");
    };
    dialog.showModal();
  });
  return asking;
}

onSubmit("key-form", (form) => {
  key = byId("key").value.trim();
  form.reset();
  dialog.close("given");
  try {
    sessionStorage.setItem(STORED, key);
  } catch {
    // As above.
  }
});
byId("key-cancel").onclick = () => dialog.close();
