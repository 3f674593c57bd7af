// One question to the server.

import { update } from "./state.js";

/** The server answered, but not with what was asked for. */
export class Refusal extends Error {
  /** @param {string} message @param {string} reason */
  constructor(message, reason) {
    super(message);
    this.reason = reason;
  }
}

/** A connection can die without a word. The server keeps its work, so asking again loses nothing. */
const LONGEST_WAIT = 30_000;

/** It is kept until the tab closes, and never in the address. @param {string} token */
export function useToken(token) {
  sessionStorage.setItem("token", token);
  update({ tokenFault: null });
}

/**
 * @template Answer
 * @param {string} what @param {object} question @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
export async function ask(what, question, signal) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`console/api/${what}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify(question),
    signal: AbortSignal.any([AbortSignal.timeout(LONGEST_WAIT), ...(signal ? [signal] : [])]),
  });
  const answer = await response.json();
  if (response.ok) return answer;
  if (response.status === 401 && token === sessionStorage.getItem("token"))
    update({ tokenFault: token === null ? "missing" : "unknown" });
  throw new Refusal(answer.message ?? `status ${response.status}`, answer.details?.[0]?.reason);
}

/** @param {unknown} error @returns {Trouble} */
export function troubleOf(error) {
  if (!(error instanceof Refusal)) return { kind: "silent", message: "the server does not answer" };
  return { kind: error.reason === "WORLD_NOT_FOUND" ? "no world" : "refused", message: error.message };
}
