// The captions and the legend of the GPU and difference panels.
import { PALETTE, byId, counted, legendItems, make, withCommas } from "./dom.js";
import { offerShader } from "./switches.js";
import { showImages } from "./viewer.js";

/** @type {Record<string, string>} */
const CAUSES = {
  coverage: PALETTE.vermilion,
  visibility: PALETTE.yellow,
  interpolation: PALETTE.skyBlue,
  filtering: PALETTE.green,
};

const tick = byId("compare", HTMLInputElement);

export const isComparing = () => tick.checked;

/** @param {import("./api.js").Frame} [frame]  none empties the panels */
export function showComparison(frame) {
  const diff = frame?.diff;
  showImages({ gpu: frame?.images.gpu, diff: frame?.images.diff });
  byId("gpu-note").textContent = byId("gpu-note").title = diff?.renderer ?? "";
  const verdict = diff?.pixels ? `${counted(diff.pixels, "pixel")}, by up to ${diff.max}` : "identical";
  byId("diff-note").textContent = diff ? verdict : "";
  byId("causes").replaceChildren(...legendItems(Object.entries(CAUSES).map(([cause, color]) =>
    [color, cause, diff && withCommas(diff.by_cause[cause])])),
    make("li", {}, "dim: 2 levels or less"));
}

function layOut() {
  byId("pictures").classList.toggle("single", !tick.checked);
}

/**
 * Leaves the CPU panel alone. A tick asks the service again.
 * @param {string} reason
 */
export function showNoGpu(reason) {
  tick.checked = false;
  layOut();
  offerShader(false);
  Object.assign(byId("no-gpu"), { hidden: false, textContent: reason });
}

/** @param {() => void} listener */
export function onComparing(listener) {
  tick.addEventListener("change", () => {
    byId("no-gpu").hidden = true;
    offerShader(true);
    layOut();
    listener();
  });
  layOut();
  showComparison();
}
