// Errors and warnings.
import { Problem } from "./api.js";
import { byId, make } from "./dom.js";
import { clearFault, showFault } from "./editor.js";
import { withFileNames } from "./files.js";

/**
 * Shows an error at its place in the scene, or else under the pictures.
 * @param {unknown} error
 * @param {() => void} retry
 * @param {import("./scene_text.js").SceneText} [scene]
 */
export function showError(error, retry, scene) {
  clearError();
  const message = withFileNames(error instanceof Error ? error.message : `${error}`);
  const place = error instanceof Problem ? scene?.placeOf(error) : undefined;
  if (place) return showFault(place, message);
  byId("failure-text").textContent = message;
  byId("retry").onclick = retry;
  byId("failure").hidden = false;
}

export function clearError() {
  clearFault();
  byId("failure").hidden = true;
}

/** @param {string[]} warnings */
export function showWarnings(warnings) {
  byId("warnings").replaceChildren(...warnings.map((message) =>
    make("li", { className: "message warn" }, withFileNames(message))));
}
