// The service's routes. Addresses are relative, so the page works under a proxy's path.
import { askForToken, currentToken } from "./token.js";

/**
 * @typedef {object} Stats
 * @property {number} triangles
 * @property {number} non_finite
 * @property {number} outside_view
 * @property {number} faced_away
 * @property {number} covered_no_sample
 * @property {number} kept
 * @property {number} cut
 * @property {Record<string, number>} ms
 *
 * @typedef {object} Diff
 * @property {number} pixels
 * @property {number} max
 * @property {string} renderer
 * @property {Record<string, number>} by_cause
 *
 * @typedef {object} Frame  a render's first view
 * @property {Record<string, ImageBitmap>} images  by buffer
 * @property {Stats} stats
 * @property {{up?: number[]}} camera
 * @property {Diff} [diff]
 * @property {string[]} warnings
 *
 * @typedef {Record<string, string>} Settings  the keys of `--set`, and their values
 */

export const GPU_OUTPUT = /^(gpu|diff)\.png$/i;

/** An error as the service words it. */
export class Problem extends Error {
  /** @param {{detail: string, status?: number, code?: string, pointer?: string}} body */
  constructor(body) {
    super(body.detail);
    this.status = body.status;
    this.code = body.code;
    this.pointer = body.pointer;
  }
}

/**
 * @param {string} route
 * @param {Settings} settings
 */
export function addressOf(route, settings) {
  const url = new URL(`v1/${route}`, document.baseURI);
  url.search = new URLSearchParams(settings).toString();
  return url;
}

/**
 * @param {URL} url
 * @param {RequestInit} [options]
 */
async function reach(url, options) {
  try {
    return await fetch(url, options);
  } catch {
    throw new Problem({ detail: "The service does not answer. Is rasterd serve still running?" });
  }
}

/** @param {Response} response */
async function problemOf(response) {
  const isOurs = response.headers.get("Content-Type") === "application/problem+json";
  const detail = `The answer was ${response.status} ${response.statusText}.`;
  return new Problem(isOurs ? await response.json() : { detail });
}

/**
 * @param {URL} url
 * @param {string | FormData} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
async function post(url, body, signal) {
  for (;;) {
    const token = currentToken();
    const headers = new Headers({ Accept: "application/json" });
    if (typeof body === "string") headers.set("Content-Type", "application/json");
    // A header holds bytes, one in each character.
    const bytes = String.fromCharCode(...new TextEncoder().encode(token));
    if (token) headers.set("Authorization", `Bearer ${bytes}`);
    const response = await reach(url, { method: "POST", headers, body, signal });
    if (response.ok) return response.json();
    const problem = await problemOf(response);
    if (response.status !== 401) throw problem;
    if (token === currentToken() && !(await askForToken())) throw problem;
  }
}

/** @param {string} base64 */
function decodePicture(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return createImageBitmap(new Blob([bytes]));
}

/**
 * @param {string} scene
 * @param {string[]} buffers  drawn in place of the scene's outputs
 * @param {Settings} settings
 * @param {AbortSignal} [signal]
 * @param {unknown[]} [checked]  outputs that are also made, to learn whether they can be
 * @returns {Promise<Frame>}
 */
export async function render(scene, buffers, settings, signal, checked = []) {
  const outputs = JSON.stringify([...checked, ...buffers.map((buffer) => `${buffer}.png`)]);
  const manifest = await post(addressOf("render", { ...settings, outputs }), scene, signal);
  /** @type {Map<string, string>} */
  const files = new Map(manifest.outputs.map((/** @type {any} */ file) => [file.name, file.data]));
  const view = manifest.views ? manifest.outputs[0].name.split("/")[0] : "";
  const images = await Promise.all(buffers.map(async (buffer) =>
    [buffer, await decodePicture(files.get(`${view && `${view}/`}${buffer}.png`) ?? "")]));
  const { stats, camera, diff } = view ? manifest.views[view] : manifest;
  const warnings = manifest.warnings.map((/** @type {any} */ warning) => warning.message);
  if (view) warnings.push(`Of the scene's views, only the first is shown: ${view}.`);
  return { images: Object.fromEntries(images), stats, camera, diff, warnings };
}

/**
 * @param {string} scene
 * @param {import("./viewer.js").Point} pixel
 * @param {AbortSignal} signal
 * @returns {Promise<import("./pixel.js").Explanation>}
 */
export function explain(scene, { x, y }, signal) {
  return post(addressOf("explain", { x: `${x}`, y: `${y}` }), scene, signal);
}

/**
 * Stores one file as it is, or several as a zip.
 * @param {import("./files.js").Chosen[]} files
 * @returns {Promise<string>} the asset's id
 */
export async function storeAsset(files) {
  const form = new FormData();
  for (const { file, path } of files) form.append("file", file, path);
  return (await post(addressOf("assets", {}), form)).id;
}

/** @param {string} name */
export async function fetchExample(name) {
  const response = await reach(new URL(`${name}.json`, import.meta.url));
  if (!response.ok) throw await problemOf(response);
  return response.text();
}
