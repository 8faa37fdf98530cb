// What the pointer and the keys do in a panel.
import { byId } from "./dom.js";
import { canvases, centrePixel, isZoomed, panBy, toImage, zoomBy, zoomToFit } from "./viewer.js";

/**
 * @typedef {import("./viewer.js").Point} Point
 *
 * @typedef {object} Actions
 * @property {() => (around: number, upward: number) => void} startOrbit  gives a function that takes
 *     the whole turn since the start, in degrees
 * @property {() => Point | undefined} picked
 * @property {(pixel: Point | undefined) => void} pick
 */

const CLICK_SLACK = 4;
const DEGREES_PER_PIXEL = 0.4;
const DEGREES_PER_KEY = 5;
/** @type {Record<string, Point>} */
const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** @type {(event: MouseEvent) => Point} */
const placeOf = (event) => ({ x: event.offsetX, y: event.offsetY });

/**
 * @param {HTMLCanvasElement} canvas
 * @param {PointerEvent} down
 * @param {Actions} actions
 */
function followPointer(canvas, down, actions) {
  const start = placeOf(down);
  const grabbed = toImage(canvas, start);
  const turn = isZoomed() && !down.shiftKey ? undefined : actions.startOrbit();
  const ended = new AbortController();
  /** @type {(type: "pointermove" | "pointerup", listener: (event: PointerEvent) => void) => void} */
  const on = (type, listener) => canvas.addEventListener(type, (event) => {
    if (event.pointerId === down.pointerId) listener(event);
  }, { signal: ended.signal });

  let dragged = false;
  on("pointermove", (event) => {
    const [dx, dy] = [event.offsetX - start.x, event.offsetY - start.y];
    dragged ||= Math.hypot(dx, dy) > CLICK_SLACK;
    if (!dragged) return;
    if (turn) return turn(-dx * DEGREES_PER_PIXEL, dy * DEGREES_PER_PIXEL);
    const under = toImage(canvas, placeOf(event));
    panBy({ x: grabbed.x - under.x, y: grabbed.y - under.y });
  });
  on("pointerup", () => {
    if (!dragged) actions.pick({ x: Math.floor(grabbed.x), y: Math.floor(grabbed.y) });
    ended.abort();
  });
  canvas.addEventListener("pointercancel", () => ended.abort(), { signal: ended.signal });
  canvas.setPointerCapture(down.pointerId);
}

/**
 * @param {KeyboardEvent} event
 * @param {Actions} actions
 * @returns {(() => void) | undefined}
 */
function commandOf({ key, shiftKey }, actions) {
  const arrow = ARROWS[key];
  const pixel = actions.picked() ?? centrePixel();
  if (arrow && shiftKey) {
    return () => {
      actions.pick({ x: pixel.x + arrow.x, y: pixel.y + arrow.y });
      zoomBy(1);
    };
  }
  if (arrow) return () => actions.startOrbit()(-arrow.x * DEGREES_PER_KEY, arrow.y * DEGREES_PER_KEY);
  return {
    "+": () => zoomBy(2),
    "=": () => zoomBy(2),
    "-": () => zoomBy(0.5),
    0: zoomToFit,
    Enter: () => actions.pick(centrePixel()),
    Escape: () => actions.pick(undefined),
  }[key];
}

/** @param {Actions} actions */
export function onGestures(actions) {
  for (const canvas of canvases) {
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button === 0 && event.isPrimary) followPointer(canvas, event, actions);
    });
    canvas.addEventListener("wheel", (event) => {
      // With nothing to zoom out of, the page scrolls.
      if (event.deltaY >= 0 && !isZoomed()) return;
      event.preventDefault();
      zoomBy(2 ** (-event.deltaY / 200), toImage(canvas, placeOf(event)));
    }, { passive: false });
    canvas.addEventListener("keydown", (event) => {
      const command = commandOf(event, actions);
      if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      command();
    });
  }
  byId("zoom-in").addEventListener("click", () => zoomBy(2));
  byId("zoom-out").addEventListener("click", () => zoomBy(0.5));
  byId("zoom-fit").addEventListener("click", zoomToFit);
}
