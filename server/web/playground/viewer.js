// The three panels. They share one zoom, one centre and one marked pixel.
import { PALETTE, byId, contextOf } from "./dom.js";

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {"cpu" | "gpu" | "diff"} Panel
 *
 * @typedef {object} Marks
 * @property {Point} [pixel]
 * @property {Point[]} [samples]
 * @property {number[][]} [outline]  a triangle's corners
 */

// In CSS pixels to one of the image's.
const LARGEST_SCALE = 96;
const GRID_SCALE = 12;
const SAMPLES_SCALE = 24;

/** @type {Panel[]} */
const PANELS = ["cpu", "gpu", "diff"];
export const canvases = PANELS.map((panel) => byId(panel, HTMLCanvasElement));

/** @type {Partial<Record<Panel, ImageBitmap>>} */
const images = {};
/** @type {Marks} */
let marks = {};
let zoom = 1;  // 1 fits the panel
let centre = { x: 0.5, y: 0.5 };  // as a part of the image's width and height

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const imageSize = () => ({ width: images.cpu?.width ?? 1, height: images.cpu?.height ?? 1 });
export const isZoomed = () => zoom > 1;

/**
 * Where the image lies in a canvas, in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
function placementIn({ clientWidth, clientHeight }) {
  const { width, height } = imageSize();
  const scale = zoom * Math.min(clientWidth / width, clientHeight / height);
  return {
    scale,
    left: clientWidth / 2 - centre.x * width * scale,
    top: clientHeight / 2 - centre.y * height * scale,
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Point} point  in the canvas
 */
export function toImage(canvas, { x, y }) {
  const { scale, left, top } = placementIn(canvas);
  return { x: (x - left) / scale, y: (y - top) / scale };
}

export function centrePixel() {
  const { width, height } = imageSize();
  return { x: Math.floor(centre.x * width), y: Math.floor(centre.y * height) };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {ReturnType<placementIn>} placement
 */
function drawMarks(context, { scale, left, top }) {
  /** @type {(color: string, shape: Path2D) => void} */
  const trace = (color, shape) => {
    context.strokeStyle = "#000b";
    context.lineWidth = 3.5;
    context.stroke(shape);
    context.strokeStyle = color;
    context.lineWidth = 1.5;
    context.stroke(shape);
  };
  context.lineJoin = "round";
  const outline = new Path2D();
  for (const [x, y] of marks.outline ?? []) outline.lineTo(left + x * scale, top + y * scale);
  outline.closePath();
  trace(PALETTE.yellow, outline);

  if (!marks.pixel) return;
  const shape = new Path2D();
  const side = Math.max(scale, 7);
  shape.rect(left + (marks.pixel.x + 0.5) * scale - side / 2,
             top + (marks.pixel.y + 0.5) * scale - side / 2, side, side);
  for (const { x, y } of scale >= SAMPLES_SCALE ? marks.samples ?? [] : []) {
    shape.roundRect(left + x * scale - 1, top + y * scale - 1, 2, 2, 1);
  }
  trace("#fff", shape);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {ImageBitmap | undefined} image
 */
function drawPanel(canvas, image) {
  const { clientWidth, clientHeight } = canvas;
  canvas.width = Math.round(clientWidth * devicePixelRatio);
  canvas.height = Math.round(clientHeight * devicePixelRatio);
  if (!image || clientWidth === 0) return;
  const context = contextOf(canvas);
  context.scale(devicePixelRatio, devicePixelRatio);
  const placement = placementIn(canvas);
  const { scale, left, top } = placement;
  const [width, height] = [image.width * scale, image.height * scale];
  // Square pixels of unequal widths would add jagged edges that the rasterizer did not draw.
  context.imageSmoothingEnabled = scale * devicePixelRatio < 2;
  context.imageSmoothingQuality = "high";
  context.drawImage(image, left, top, width, height);
  if (scale >= GRID_SCALE) {
    context.fillStyle = "#80808040";
    for (let x = Math.max(left, left % scale); x < Math.min(left + width, clientWidth); x += scale) {
      context.fillRect(x - 0.5, top, 1, height);
    }
    for (let y = Math.max(top, top % scale); y < Math.min(top + height, clientHeight); y += scale) {
      context.fillRect(left, y - 0.5, width, 1);
    }
  }
  drawMarks(context, placement);
}

function draw() {
  const { width, height } = imageSize();
  const { scale } = placementIn(canvases[0]);
  /** @type {(value: number, seen: number) => number} */
  const inside = (value, seen) => (seen < 1 ? clamp(value, seen / 2, 1 - seen / 2) : 0.5);
  centre = {
    x: inside(centre.x, canvases[0].clientWidth / (width * scale)),
    y: inside(centre.y, canvases[0].clientHeight / (height * scale)),
  };
  PANELS.forEach((panel, i) => drawPanel(canvases[i], images[panel]));
  byId("zoom").textContent = images.cpu ? `${Math.round(scale * 100)}%` : "";
  byId("panels").classList.toggle("zoomed", isZoomed());
}

/** @param {Partial<Record<Panel, ImageBitmap>>} changed */
export function showImages(changed) {
  Object.assign(images, changed);
  draw();
}

/** @param {Marks} changed */
export function showMarks(changed) {
  marks = { ...marks, ...changed };
  draw();
}

/**
 * Zooms about a point of the image: by default the marked pixel, which moves to the centre.
 * @param {number} factor
 * @param {Point} [fixed]
 */
export function zoomBy(factor, fixed) {
  const { width, height } = imageSize();
  const before = zoom;
  zoom = Math.max(zoom * Math.min(factor, LARGEST_SCALE / placementIn(canvases[0]).scale), 1);
  const point = fixed ?? (marks.pixel && { x: marks.pixel.x + 0.5, y: marks.pixel.y + 0.5 });
  if (point) {
    const kept = fixed ? before / zoom : 0;
    centre = {
      x: centre.x * kept + (point.x / width) * (1 - kept),
      y: centre.y * kept + (point.y / height) * (1 - kept),
    };
  }
  draw();
}

export const zoomToFit = () => zoomBy(0);

/** @param {Point} step  in the image's pixels */
export function panBy({ x, y }) {
  const { width, height } = imageSize();
  centre = { x: centre.x + x / width, y: centre.y + y / height };
  draw();
}

const observer = new ResizeObserver(draw);
for (const canvas of canvases) observer.observe(canvas);
