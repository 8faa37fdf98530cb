// The stage buffers, with the frame's counts and timings.
import { PALETTE, byId, contextOf, counted, legendItems, make, withCommas } from "./dom.js";
import { BUFFERS } from "./program.js";

/**
 * @typedef {import("./api.js").Stats} Stats
 * @typedef {import("./dom.js").LegendKey} LegendKey
 * @typedef {[color: string, label: string, amount: number]} Share
 */

const { skyBlue, blue, orange, vermilion, yellow, green, slate, viridis } = PALETTE;
const THUMBNAIL = { width: 128, height: 96 };

/**
 * In the pipeline's order. A buffer needs none.
 * @type {Record<string, [about: string, legend?: (stats: Stats) => LegendKey[]]>}
 */
const CAPTIONS = {
  color: ["The picture, lit and resolved."],
  vertices: ["Where each vertex lands after the transform."],
  clip: ["What the view's planes keep, cut and drop.", (stats) => {
    const dropped = stats.outside_view + stats.non_finite;
    return [[skyBlue, "whole", withCommas(stats.triangles - dropped - stats.cut)],
            [yellow, "cut", withCommas(stats.cut)], [vermilion, "dropped", withCommas(dropped)]];
  }],
  cull: ["Which way each triangle faces. Stripes show a back behind a front.", (stats) =>
    [[skyBlue, "kept", withCommas(stats.kept)], [vermilion, "faced away", withCommas(stats.faced_away)],
     [yellow, "no sample", withCommas(stats.covered_no_sample)]]],
  wireframe: ["The edges of every kept triangle, hidden or not.", (stats) =>
    [[skyBlue, "kept", withCommas(stats.kept)]]],
  bins: ["The triangles in each tile. A thread takes a tile at a time.", () => [[viridis, "few to many"]]],
  blocks: ["How each block of 16 samples was covered.", () =>
    [[blue, "accepted whole"], [orange, "tested by sample"], [slate, "rejected"]]],
  overdraw: ["How many triangles cover each pixel, before the depth test.", () =>
    [[viridis, "1 to 6 or more"]]],
  zbuffer: ["What the depth test compares. The nearest is brightest."],
  triangle_id: ["The triangle that won each pixel."],
  barycentric: ["The weight of each vertex.", () => [[blue, "first"], [yellow, "second"], [vermilion, "third"]]],
  normal: ["The surface's normal, in the camera's axes."],
  uv: ["Texture coordinates. Orange rises with u, and blue with v."],
  mip: ["The mip level that the filter reads.", () => [[viridis, "level 0 to 6"], [slate, "no texture"]]],
  albedo: ["The base colour, before lighting."],
};

const inOrder = [...new Set([...Object.keys(CAPTIONS), ...BUFFERS])].filter((name) => BUFFERS.includes(name));

export const STAGE_BUFFERS = inOrder.filter((name) => name !== "color");

const choices = inOrder.map((name) => {
  const radio = make("input", { type: "radio", name: "buffer", value: name, checked: name === "color" });
  const canvas = make("canvas", THUMBNAIL);
  byId("buffers").append(make("label", { title: name }, radio, canvas, make("span", {}, name)));
  return { name, radio, canvas };
});

export function chosenBuffer() {
  return choices.find(({ radio }) => radio.checked)?.name ?? "color";
}

/** @param {Record<string, ImageBitmap | undefined>} images  by buffer; undefined clears one */
export function showThumbnails(images) {
  for (const { name, canvas } of choices.filter((choice) => choice.name in images)) {
    const [context, image] = [contextOf(canvas), images[name]];
    context.reset();
    if (!image) continue;
    const scale = Math.min(canvas.width / image.width, canvas.height / image.height);
    const [width, height] = [image.width * scale, image.height * scale];
    context.imageSmoothingEnabled = scale < 1;
    context.imageSmoothingQuality = "high";
    context.drawImage(image, (canvas.width - width) / 2, (canvas.height - height) / 2, width, height);
  }
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Share[]} shares
 * @param {(amount: number) => string} format
 */
function showShares(id, title, shares, format) {
  const present = shares.filter(([, , amount]) => amount > 0);
  const bar = make("div", { className: "bar" }, ...present.map(([color, , amount]) => {
    const part = make("i");
    Object.assign(part.style, { background: color, flexGrow: 1e3 * amount });
    return part;
  }));
  const keys = legendItems(present.map(([color, label, amount]) => [color, label, format(amount)]));
  byId(id).replaceChildren(make("h3", {}, title), bar, make("ul", { className: "legend" }, ...keys));
}

/**
 * @param {string} buffer
 * @param {Stats} stats
 */
export function showStats(buffer, stats) {
  const [about, legend] = CAPTIONS[buffer] ?? [""];
  byId("buffer-about").textContent = about;
  byId("buffer-legend").replaceChildren(...legendItems(legend?.(stats) ?? []));
  showShares("counts", counted(stats.triangles, "triangle"), [
    [orange, "not finite", stats.non_finite],
    [slate, "outside the view", stats.outside_view],
    [vermilion, "faced away", stats.faced_away],
    [yellow, "no sample", stats.covered_no_sample],
    [skyBlue, "kept", stats.kept],
  ], withCommas);

  const times = Object.entries(stats.ms);
  const colors = [slate, blue, skyBlue, green, orange, yellow, vermilion];
  const total = times.reduce((sum, [, ms]) => sum + ms, 0);
  showShares("timings", `${total.toFixed(1)} ms in the service`,
             times.map(([stage, ms], i) => [colors[i % colors.length], stage, ms]), (ms) => ms.toFixed(1));
}

/** @param {ImageBitmap} sheet */
export function showSheet(sheet) {
  const canvas = Object.assign(byId("sheet", HTMLCanvasElement), { width: sheet.width, height: sheet.height });
  contextOf(canvas).drawImage(sheet, 0, 0);
  byId("sheet-dialog", HTMLDialogElement).showModal();
}
