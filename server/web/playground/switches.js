// The pipeline's switches. They show the scene's text, and change it.
import { byId, make } from "./dom.js";
import { isObject } from "./scene_text.js";

/**
 * @typedef {import("./scene_text.js").SceneText} SceneText
 * @typedef {string | number | boolean} Value
 *
 * @typedef {object} Stage
 * @property {string} key
 * @property {string} title
 * @property {string} about
 * @property {Value[]} modes  the ways to be on, the default first
 * @property {Value} off
 * @property {boolean} [pinned]  the GPU would take this switch from the scene, and so hide its effect
 */

/** @type {Stage[]} */
const STAGES = [
  { key: "near_clip", title: "Near clipping", modes: [true], off: false,
    about: "Cuts off what is behind the eye" },
  { key: "cull", title: "Culling", modes: ["auto", "back", "front"], off: "none", pinned: true,
    about: "Drops one side of each triangle" },
  { key: "subpixel_bits", title: "Subpixel bits", modes: [8, 7, 6, 5, 4, 3, 2, 1], off: 0,
    about: "Places vertices within a pixel" },
  { key: "fill_rule", title: "Fill rule", modes: ["top_left", "bottom_left"], off: "inclusive",
    about: "Gives a shared edge to one side. The example “Shared edges” shows it" },
  { key: "depth_test", title: "Depth test", modes: [true], off: false,
    about: "Lets the nearest surface win" },
  { key: "perspective_correct", title: "Perspective correction", modes: [true], off: false,
    about: "Keeps textures straight" },
  { key: "filter", title: "Filtering", modes: ["auto", "bilinear", "trilinear"], off: "nearest", pinned: true,
    about: "Blends neighbouring texels" },
  { key: "antialias", title: "Anti-aliasing", modes: ["msaa4", "ssaa4"], off: "none", pinned: true,
    about: "Takes four samples in a pixel" },
];

/** @type {Record<string, Value>} */
const DEFAULTS = {
  shading: "pbr",
  wireframe: false,
  ...Object.fromEntries(STAGES.map(({ key, modes }) => [key, modes[0]])),
};
/** @type {Record<string, Value>} */
const PS1 = { subpixel_bits: 0, perspective_correct: false, filter: "nearest", antialias: "none", shading: "vertex" };
const RASTERIZER = ["gpu", "rasterizer"];

const shading = byId("shading", HTMLSelectElement);
const rasterizer = byId("rasterizer", HTMLSelectElement);
const wireframe = byId("wireframe", HTMLInputElement);

// A stage that is off keeps its mode in the menu: the GPU goes on using it, and a tick restores it.
const rows = STAGES.map((stage) => {
  const tick = make("input", { type: "checkbox", id: `stage-${stage.key}` });
  const menu = make("select", { ariaLabel: `${stage.title} mode`, hidden: stage.modes.length === 1 },
                    ...stage.modes.map((mode) => make("option", {}, `${mode}`)));
  const about = make("small", { id: `about-${stage.key}` }, stage.about);
  tick.setAttribute("aria-describedby", about.id);
  byId("stages").append(make("li", {}, tick, make("label", { htmlFor: tick.id }, stage.title), menu, about));
  return { ...stage, tick, menu, mode: () => stage.modes[menu.selectedIndex] };
});

/** @type {(value: any) => Value} */
const inLowerCase = (value) => (typeof value === "string" ? value.toLowerCase() : value);

/** @type {(scene: SceneText, key: string) => Value} */
const inherited = (scene, key) =>
  (inLowerCase(scene.get(["pipeline", "preset"])) === "ps1" ? PS1[key] : undefined) ?? DEFAULTS[key];

/** @type {(scene: SceneText, key: string) => Value} */
const valueOf = (scene, key) => inLowerCase(scene.get(["pipeline", key])) ?? inherited(scene, key);

/** @type {(scene: SceneText, key: string, value: Value) => SceneText} */
const withSwitch = (scene, key, value) =>
  scene.with(["pipeline", key], value === inherited(scene, key) ? undefined : value);

/** @param {SceneText} scene */
export function usesShader(scene) {
  return inLowerCase(scene.get(RASTERIZER)) === "shader";
}

/** @param {SceneText} scene */
export function showSwitches(scene) {
  byId("switches", HTMLFieldSetElement).disabled = !scene.value;
  if (!scene.value) return;
  for (const { key, modes, off, tick, menu } of rows) {
    const value = valueOf(scene, key);
    tick.checked = value !== off;
    if (modes.includes(value)) menu.value = `${value}`;
  }
  shading.value = `${valueOf(scene, "shading")}`;
  wireframe.checked = valueOf(scene, "wireframe") === true;
  rasterizer.value = usesShader(scene) ? "shader" : "hardware";
}

export function forgetModes() {
  for (const { menu } of rows) menu.selectedIndex = 0;
}

/** @param {boolean} available */
export function offerShader(available) {
  rasterizer.options[1].disabled = !available;
}

/**
 * The settings that keep the GPU's stages on where ours are off. The scene's own pins stand.
 * @param {SceneText} scene
 * @returns {import("./api.js").Settings}
 */
export function gpuPins(scene) {
  if (![["gpu"], ["gpu", "pipeline"]].every((path) => isObject(scene.get(path) ?? {}))) return {};
  return Object.fromEntries(rows
    .filter(({ key, pinned, tick }) => pinned && !tick.checked && !scene.get(["gpu", "pipeline", key]))
    .map(({ key, mode }) => [`gpu.pipeline.${key}`, `${mode()}`]));
}

/** @param {(edit: (scene: SceneText) => SceneText) => void} apply */
export function onSwitch(apply) {
  /** @type {(control: HTMLElement, key: string, read: () => Value) => void} */
  const bind = (control, key, read) =>
    control.addEventListener("change", () => apply((scene) => withSwitch(scene, key, read())));
  for (const { key, off, tick, menu, mode } of rows) {
    for (const control of [tick, menu]) bind(control, key, () => (tick.checked ? mode() : off));
  }
  bind(shading, "shading", () => shading.value);
  bind(wireframe, "wireframe", () => wireframe.checked);
  rasterizer.addEventListener("change", () =>
    apply((scene) => scene.with(RASTERIZER, rasterizer.value === "shader" ? "shader" : undefined)));
  byId("all-on").addEventListener("click", () => apply((scene) => rows
    .filter(({ tick }) => !tick.checked)
    .reduce((edited, { key, mode }) => withSwitch(edited, key, mode()), scene)));
}
