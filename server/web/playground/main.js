// Connects the page's controls to the scene.
import { fetchExample } from "./api.js";
import { onComparing } from "./comparison.js";
import { copy, curlCommand } from "./copy.js";
import { announce, byId } from "./dom.js";
import { onTyping } from "./editor.js";
import { onFiles, sceneOfFiles } from "./files.js";
import { onGestures } from "./gestures.js";
import { currentStep, onUndoAndRedo, record } from "./history.js";
import { whileBusy } from "./lane.js";
import { showError } from "./messages.js";
import { orbited } from "./orbit.js";
import { onPixelTyped, pickedPixel } from "./pixel.js";
import { DEFAULT_ANGLES } from "./program.js";
import { SceneText } from "./scene_text.js";
import { currentScene, pick, redraw, resolvedUp, setScene, sheet } from "./session.js";
import { forgetModes, onSwitch } from "./switches.js";
import { zoomToFit } from "./viewer.js";

const examples = byId("example", HTMLSelectElement);
const theme = byId("theme", HTMLSelectElement);

/** @typedef {() => Promise<{name: string, example?: string, scene: SceneText}>} Load */

/** @type {Load | undefined} The last that was asked for. */
let opening;

/** The menu names an example only while the text is that example's, so it can be chosen afresh. */
function showName() {
  const step = currentStep();
  if (!step) return;
  byId("own").textContent = step.isEdited ? `Edited: ${step.name}` : step.name;
  examples.value = step.isEdited ? "" : step.example ?? "";
}

/** @param {import("./history.js").Step} step */
function restore({ text }) {
  setScene(new SceneText(text));
  showName();
  announce("");
}

/**
 * @param {SceneText} scene
 * @param {object} [run]  see `record`
 * @param {boolean} [isTyped]
 */
function change(scene, run, isTyped) {
  if (scene.text !== currentScene().text) {
    record({ name: currentStep()?.name ?? "a new scene", text: scene.text, isEdited: true }, run);
    showName();
  }
  setScene(scene, isTyped);
}

/** @param {Load} load */
function open(load) {
  opening = load;
  whileBusy(async () => {
    try {
      const { name, example, scene } = await load().finally(() => announce(""));
      if (opening !== load) return;
      if (currentStep()?.isEdited) announce("Ctrl+Z or ⌘Z brings back your edits.");
      record({ name, example, text: scene.text });
      forgetModes();
      pick(undefined);
      zoomToFit();
      setScene(scene);
      byId("editor").scrollTo(0, 0);
    } catch (error) {
      if (opening === load) showError(error, () => open(load));
    } finally {
      if (opening === load) showName();
    }
  });
}

function openExample() {
  const { text: name, value: example } = examples.selectedOptions[0];
  open(async () => ({ name, example, scene: new SceneText(await fetchExample(example)) }));
}

function startOrbit() {
  const [start, up, run] = [currentScene(), resolvedUp(), {}];
  return (/** @type {number} */ around, /** @type {number} */ upward) => {
    const turned = orbited(start, up, around, upward, DEFAULT_ANGLES);
    announce(turned ? "" : "Only an orbit or look_at camera can be turned.");
    if (turned) change(turned, run);
  };
}

function applyTheme() {
  document.documentElement.style.colorScheme = theme.value;
  localStorage.setItem("rasterd-theme", theme.value);
}

theme.value = localStorage.getItem("rasterd-theme") ?? theme.value;
theme.addEventListener("change", applyTheme);
examples.addEventListener("change", openExample);
onFiles((files) => open(async () => sceneOfFiles(await files)));
onTyping((text, run) => change(new SceneText(text), run, true));
onSwitch((edit) => change(edit(currentScene())));
onUndoAndRedo(restore);
onComparing(redraw);
onGestures({ startOrbit, picked: pickedPixel, pick });
onPixelTyped(pick);
byId("buffers").addEventListener("change", redraw);
byId("show-sheet").addEventListener("click", () => sheet.request());
byId("copy-json").addEventListener("click", () => copy(currentScene().toStrictJson(), "the scene"));
byId("copy-curl").addEventListener("click", () => copy(curlCommand(currentScene()), "the command"));

applyTheme();
const kept = currentStep();
if (kept) restore(kept);
else openExample();
