// The service's token, which is kept for this tab alone.
import { byId } from "./dom.js";

const KEY = "rasterd-token";
const dialog = byId("token-dialog", HTMLDialogElement);
const input = byId("token", HTMLInputElement);

export function currentToken() {
  return sessionStorage.getItem(KEY) ?? "";
}

/**
 * Requests that are refused together share one question.
 * @returns {Promise<boolean>} whether the user gave a token
 */
export function askForToken() {
  if (!dialog.open) {
    byId("token-reason").textContent = currentToken()
      ? "That token was refused. Check it, and try again."
      : "It is the value of --token or RASTERD_TOKEN. Only this tab keeps it.";
    input.value = dialog.returnValue = "";
    dialog.showModal();
  }
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue !== ""), { once: true });
  });
}

dialog.addEventListener("submit", () => sessionStorage.setItem(KEY, input.value.trim()));
