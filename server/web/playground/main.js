// Connects the page's controls to the scene.
import { fetchExample } from "./api.js";
import { onComparing } from "./comparison.js";
import { copy, curlCommand } from "./copy.js";
import { announce, byId } from "./dom.js";
import { onTyping } from "./editor.js";
import { onFiles, sceneOfFiles } from "./files.js";
import { onGestures } from "./gestures.js";
import { whileBusy } from "./lane.js";
import { showError } from "./messages.js";
import { orbited } from "./orbit.js";
import { onPixelTyped, pickedPixel } from "./pixel.js";
import { SceneText } from "./scene_text.js";
import { currentScene, pick, redraw, resolvedUp, setScene, sheet } from "./session.js";
import { forgetModes, onSwitch } from "./switches.js";
import { zoomToFit } from "./viewer.js";

const examples = byId("example", HTMLSelectElement);
const theme = byId("theme", HTMLSelectElement);

/** @typedef {() => Promise<{name?: string, scene: SceneText}>} Load  `name` is that of the user's file */

/** @type {Load | undefined} The last that was asked for. */
let opening;

/** @param {Load} load */
function open(load) {
  opening = load;
  whileBusy(async () => {
    try {
      const { name, scene } = await load();
      if (opening !== load) return;
      if (name) Object.assign(byId("own"), { textContent: name, selected: true });
      forgetModes();
      pick(undefined);
      zoomToFit();
      setScene(scene);
      byId("editor").scrollTo(0, 0);
    } catch (error) {
      if (opening === load) showError(error, () => open(load));
    } finally {
      announce("");
    }
  });
}

function openExample() {
  open(async () => ({ scene: new SceneText(await fetchExample(examples.value)) }));
}

function startOrbit() {
  const [start, up] = [currentScene(), resolvedUp()];
  return (/** @type {number} */ around, /** @type {number} */ upward) => {
    const turned = orbited(start, up, around, upward);
    announce(turned ? "" : "Only an orbit or look_at camera can be turned.");
    if (turned) setScene(turned);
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
onTyping((text) => setScene(new SceneText(text), true));
onSwitch((edit) => setScene(edit(currentScene())));
onComparing(redraw);
onGestures({ startOrbit, picked: pickedPixel, pick });
onPixelTyped(pick);
byId("buffers").addEventListener("change", redraw);
byId("show-sheet").addEventListener("click", () => sheet.request());
byId("copy-json").addEventListener("click", () => copy(currentScene().toStrictJson(), "the scene"));
byId("copy-curl").addEventListener("click", () => copy(curlCommand(currentScene()), "the command"));

applyTheme();
openExample();
