// One pixel's explanation.
import { byId, counted, make, swatch } from "./dom.js";
import { imageSize, showMarks } from "./viewer.js";

/**
 * @typedef {import("./viewer.js").Point} Point
 *
 * @typedef {object} Traced
 * @property {number} triangle_id
 * @property {number} object_id
 * @property {string} shape
 * @property {string} outcome
 * @property {number[][]} corners
 * @property {{outcome: string}[]} samples
 *
 * @typedef {object} Explanation
 * @property {number} x
 * @property {number} y
 * @property {number[]} color
 * @property {Point[]} samples
 * @property {(Traced & Record<string, unknown>)[]} triangles
 */

/** @type {Record<string, string>} In the order of the list: the furthest first. */
const OUTCOMES = {
  visible: "It holds the pixel's centre.",
  partly_visible: "It holds a sample, but not the centre.",
  blended: "It is mixed into the colour by its alpha.",
  alpha_test: "It is in front, but too transparent to count.",
  overwritten: "A later one was drawn over it.",
  depth_test: "Another is nearer, or as near and earlier.",
  fill_rule: "The point is exactly on an edge that it does not own.",
  coverage: "It enters the pixel, but covers no sample.",
  no_sample: "It has no area, or falls between the samples.",
  cull: "It shows the side that is culled.",
  clip: "Here it is before the near plane, or past the far one.",
};
const FACTS = ["depth", "z", "barycentric", "uv", "mip", "albedo", "normal", "edges"];
// A distant, dense mesh can put all its triangles into one pixel.
const MOST_LISTED = 100;

const inputs = [byId("pixel-x", HTMLInputElement), byId("pixel-y", HTMLInputElement)];
/** @type {Point | undefined} */
let picked;

export const pickedPixel = () => picked;

/** @type {(name: string) => string} */
const inWords = (name) => name.replaceAll("_", " ");
/** @type {(value: number) => number} */
const shortened = (value) => (Number.isInteger(value) ? value : Number(value.toPrecision(4)));

/** @param {Explanation["triangles"][number]} traced */
function triangleItem(traced) {
  const facts = FACTS.filter((name) => (traced[name] ?? null) !== null).map((name) =>
    [name, /** @type {number[]} */ ([traced[name]].flat()).map(shortened).join("  ")]);
  facts.push(["corners", traced.corners.map(([x, y]) => `(${x.toFixed(2)}, ${y.toFixed(2)})`).join(" ")]);
  if (traced.samples.length > 1) {
    facts.push(["samples", traced.samples.map(({ outcome }) => inWords(outcome)).join(", ")]);
  }
  const summary = make("summary", {},
    make("span", {}, `${traced.shape} ${traced.triangle_id} `,
         make("span", { className: "dim" }, `of object ${traced.object_id}`)),
    make("span", { className: `outcome ${traced.outcome}` }, inWords(traced.outcome)));
  const item = make("li", {}, make("details", { open: traced.outcome === "visible" }, summary,
    make("p", {}, OUTCOMES[traced.outcome] ?? ""),
    make("dl", {}, ...facts.flatMap(([name, text]) => [make("dt", {}, name), make("dd", {}, text)]))));
  for (const type of ["pointerenter", "focusin"]) {
    item.addEventListener(type, () => showMarks({ outline: traced.corners }));
  }
  return item;
}

/** @param {Explanation} explanation */
export function showExplanation({ x, y, color, samples, triangles }) {
  const order = Object.keys(OUTCOMES);
  const listed = triangles.toSorted((a, b) => order.indexOf(a.outcome) - order.indexOf(b.outcome))
    .slice(0, MOST_LISTED);
  const hex = `#${color.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  const reach = triangles.length ? `Reached by ${counted(triangles.length, "triangle")}` : "No triangle reaches it";
  const rest = triangles.length > MOST_LISTED ? `; ${MOST_LISTED} are listed` : "";
  byId("pixel-summary").replaceChildren(swatch(hex), make("p", {},
    make("b", {}, `(${x}, ${y}) is ${hex}`), " ", make("span", { className: "dim" }, `${reach}${rest}.`)));
  byId("pixel-triangles").replaceChildren(...listed.map(triangleItem));
  byId("pixel-empty").hidden = true;
  showMarks({ samples, outline: listed[0]?.corners });
}

/** @param {Point | undefined} pixel */
export function isInImage(pixel) {
  const { width, height } = imageSize();
  return pixel !== undefined && pixel.x >= 0 && pixel.y >= 0 && pixel.x < width && pixel.y < height;
}

/** @param {Point | undefined} pixel */
export function setPicked(pixel) {
  picked = pixel;
  inputs[0].value = `${pixel?.x ?? ""}`;
  inputs[1].value = `${pixel?.y ?? ""}`;
  showMarks({ pixel, samples: undefined, outline: undefined });
  if (pixel) return;
  byId("pixel-summary").replaceChildren();
  byId("pixel-triangles").replaceChildren();
  byId("pixel-empty").hidden = false;
}

/** @param {(pixel: Point) => void} pick */
export function onPixelTyped(pick) {
  for (const input of inputs) {
    input.addEventListener("change", () => {
      const { width, height } = imageSize();
      const [x, y] = [width, height].map((side, i) =>
        Math.min(Math.max(Math.floor(Number(inputs[i].value)), 0), side - 1));
      pick({ x, y });
    });
  }
}
