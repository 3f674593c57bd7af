// Asks the user for a token while the server wants one.

import { useToken } from "../model/api.js";
import { state, watch } from "../model/state.js";
import { byId, fill } from "../parts/dom.js";

const FAULTS = {
  missing: "Any role will do. It is kept until this tab closes.",
  unknown: "The server does not know that one.",
};

/** People paste the header, or a line of the tokens file. The token is the last word of either. @param {string} text */
function tokenIn(text) {
  const token =
    text
      .replace(/^[\s"']+|[\s"']+$/g, "")
      .split(/\s+/)
      .at(-1) ?? "";
  return /^[!-~]+$/.test(token) ? token : null;
}

export function startTokenDialog() {
  const [dialog, field] = [byId("token-dialog", HTMLDialogElement), byId("token", HTMLInputElement)];
  const show = () => {
    if (!state.tokenFault) return dialog.close();
    fill(byId("token-fault"), FAULTS[state.tokenFault]);
    if (!dialog.open) dialog.showModal();
  };
  byId("token-form").onsubmit = (event) => {
    event.preventDefault();
    const token = tokenIn(field.value);
    field.value = "";
    if (token) useToken(token);
    else fill(byId("token-fault"), "A token is one word of plain letters, digits and signs.");
  };
  // Nothing behind it works without a token.
  dialog.onclose = show;
  watch(["tokenFault"], show);
}
