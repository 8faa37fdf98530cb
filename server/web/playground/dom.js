// Names and messages only ever become text nodes. The page's policy forbids parsing any as HTML.

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`The page lacks #${id}.`);
  return /** @type {Kind} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** @param {string} color */
export function swatch(color) {
  const element = make("i", { className: "swatch" });
  element.style.background = color;
  return element;
}

/** @typedef {[color: string, label: string, value?: string]} LegendKey */

/** @param {LegendKey[]} keys */
export function legendItems(keys) {
  return keys.map(([color, label, value]) =>
    make("li", {}, swatch(color), label, ...(value ? [" ", make("b", {}, value)] : [])));
}

/** @param {number} count */
export function withCommas(count) {
  return count.toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Says in the header what has just happened.
 * @param {string} text
 */
export function announce(text) {
  byId("status").textContent = text;
}

// As in core/inspect/pictures/palette.h.
export const PALETTE = {
  skyBlue: "#56b4e9",
  blue: "#0072b2",
  orange: "#e69f00",
  vermilion: "#d55e00",
  yellow: "#f0e442",
  green: "#009e73",
  slate: "#4a505e",
  viridis: "linear-gradient(90deg, #440154, #3b528b, #21918c, #5ec962, #fde725)",
};
