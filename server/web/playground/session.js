// The scene, and the requests that follow it. A change draws the CPU's picture first and alone.
// The comparison, the thumbnails and the pixel come after it, and never hold up the next.
import { GPU_OUTPUT, Problem, explain, render } from "./api.js";
import { STAGE_BUFFERS, chosenBuffer, showSheet, showStats, showThumbnails } from "./buffers.js";
import { isComparing, showComparison, showNoGpu } from "./comparison.js";
import { byId } from "./dom.js";
import { showText } from "./editor.js";
import { Lane } from "./lane.js";
import { clearError, showError, showWarnings } from "./messages.js";
import { isInImage, pickedPixel, setPicked, showExplanation } from "./pixel.js";
import { SceneText } from "./scene_text.js";
import { gpuPins, showSwitches, usesShader } from "./switches.js";
import { imageSize, showImages, showMarks } from "./viewer.js";

const REST_MS = 150;
// A comparison that is this quick keeps up with a drag. A slower one waits for a pause.
const LIVE_COMPARISON_MS = 60;
const MOST_THUMBNAIL_PIXELS = 1920 * 1080;

let scene = new SceneText("");
/** @type {{scene: SceneText, frame: import("./api.js").Frame} | undefined} What the panel shows. */
let drawn;

export const currentScene = () => scene;
export const resolvedUp = () => drawn?.frame.camera.up;

/**
 * A turntable's first view is the same whatever its number of views.
 * @param {SceneText} text
 * @returns {import("./api.js").Settings}
 */
function firstViewOnly(text) {
  return text.get(["views", "turntable"]) > 1 ? { "views.turntable": "1" } : {};
}

/**
 * The scene's own outputs are not shown, but a mistake in them must be, so each new list is made
 * once. The GPU's are left to the comparison.
 * @param {SceneText} text
 */
function uncheckedOutputs(text) {
  const outputs = text.get(["outputs"]) ?? [];
  if (!drawn || JSON.stringify(outputs) === JSON.stringify(drawn.scene.get(["outputs"]))) return [];
  return [outputs].flat().map((name) => (GPU_OUTPUT.test(name) ? "color.png" : name));
}

/** @param {unknown} error */
function fail(error) {
  showError(error, redraw, scene);
}

const picture = new Lane(async (signal) => {
  const [sent, buffer] = [scene, chosenBuffer()];
  const frame = await render(sent.text, [...new Set(["color", buffer])], firstViewOnly(sent), signal,
                             uncheckedOutputs(sent));
  if (sent !== drawn?.scene) showMarks({ outline: undefined });
  drawn = { scene: sent, frame };
  const image = frame.images[buffer];
  showImages({ cpu: image });
  showThumbnails(frame.images);
  showStats(buffer, frame.stats);
  showWarnings(frame.warnings);
  clearError();
  byId("cpu-title").textContent = usesShader(sent) && buffer === "color" ? "Shader" : "CPU";
  byId("cpu-note").textContent = `${buffer}, ${image.width} × ${image.height}`;
  byId("cpu-panel").classList.toggle("buffer", buffer !== "color");
  byId("cpu-panel").classList.remove("stale");

  if (isComparing()) comparison.request(comparison.lastMs > LIVE_COMPARISON_MS ? REST_MS : 0);
  thumbnails.request(REST_MS);
  if (isInImage(pickedPixel())) pixel.request(REST_MS);
  else if (pickedPixel()) setPicked(undefined);
}, (error) => {
  byId("cpu-panel").classList.add("stale");
  fail(error);
});

const comparison = new Lane(async (signal) => {
  const sent = drawn;
  if (!sent || !isComparing()) return;
  const settings = { ...firstViewOnly(sent.scene), ...gpuPins(sent.scene) };
  const frame = await render(sent.scene.text, ["gpu", "diff"], settings, signal);
  showComparison(frame);
  if (sent !== drawn || sent.scene !== scene || !isComparing()) return;
  // The first panel keeps the true picture, although a comparison leaves some things out of ours.
  const own = frame.warnings.filter((message) => !sent.frame.warnings.includes(message));
  showWarnings([...sent.frame.warnings, ...own.map((message) => `Comparison: ${message}`)]);
  byId("panels").classList.remove("behind");
}, (error) => {
  showComparison();
  if (error instanceof Problem && error.status === 501) showNoGpu(error.message);
  else if (drawn?.scene === scene) fail(error);
});

const thumbnails = new Lane(async (signal) => {
  const { width, height } = imageSize();
  if (!drawn || width * height > MOST_THUMBNAIL_PIXELS) {
    return showThumbnails(Object.fromEntries(STAGE_BUFFERS.map((name) => [name, undefined])));
  }
  showThumbnails((await render(drawn.scene.text, STAGE_BUFFERS, firstViewOnly(drawn.scene), signal)).images);
}, fail);

const pixel = new Lane(async (signal) => {
  const picked = pickedPixel();
  if (!drawn || !picked) return;
  const explanation = await explain(drawn.scene.text, picked, signal);
  if (picked === pickedPixel()) showExplanation(explanation);
}, fail);

export const sheet = new Lane(async (signal) => {
  if (drawn) showSheet((await render(drawn.scene.text, ["stages"], firstViewOnly(drawn.scene), signal)).images.stages);
}, fail);

export function redraw() {
  picture.request();
}

/**
 * @param {SceneText} changed
 * @param {boolean} [isTyped]  waits for a pause, so that half a word is no error
 */
export function setScene(changed, isTyped = false) {
  scene = changed;
  picture.request(isTyped ? 2 * REST_MS : 0);
  showText(scene.text);
  showSwitches(scene);
  for (const id of ["copy-json", "copy-curl"]) byId(id, HTMLButtonElement).disabled = !scene.value;
  byId("panels").classList.add("behind");
}

/** @param {import("./viewer.js").Point | undefined} point  none clears the choice */
export function pick(point) {
  if (point && !isInImage(point)) return;
  setPicked(point);
  pixel.request();
}
