// Asking the server, and asking the user for a token if the server wants one.

import { byId } from "./dom.js";

/** @type {Promise<void> | null} */
let askingForToken = null;

export class Refusal extends Error {
  /** @param {string} message @param {string} reason */
  constructor(message, reason) {
    super(message);
    this.reason = reason;
  }
}

/**
 * @template Answer
 * @param {string} what
 * @param {object} question
 * @returns {Promise<Answer>}
 */
export async function ask(what, question = {}) {
  for (;;) {
    await askingForToken;
    const token = sessionStorage.getItem("token");
    const response = await fetch(`console/api/${what}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      body: JSON.stringify(question),
    });
    const answer = await response.json();
    if (response.ok) return answer;
    if (response.status !== 401) throw new Refusal(answer.message, answer.details[0]?.reason);
    if (token === sessionStorage.getItem("token")) askingForToken ??= askForToken(token !== null);
  }
}

/** @param {boolean} wasRefused */
async function askForToken(wasRefused) {
  const [dialog, field] = [byId("token-dialog", HTMLDialogElement), byId("token", HTMLInputElement)];
  byId("token-fault").textContent = wasRefused
    ? "The server does not know that one."
    : "Any role will do. It is kept until this tab closes.";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (field.validity.valid) sessionStorage.setItem("token", field.value.trim());
  field.value = "";
  askingForToken = null;
}
