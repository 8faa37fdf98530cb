// Renders four views of the model named on the command line as a job: 000-color.png and so on.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import process from "node:process";

const url = process.env.URL ?? "http://localhost:8080";
const headers = { Authorization: `Bearer ${process.env.TOKEN ?? ""}` };
const model = resolve(process.argv[2]);
const top = dirname(dirname(model));
const sideFile = /\.(mtl|bin|png|jpe?g|webp|tga|bmp|gif|tiff?|psd|dds|ktx2)/gi;
const textureFolder = /^(tex|.*textur.*|maps?|bitmaps|mat(erial)?s?|sourceimages|.*\.fbm)$/i;

/**
 * @param {string} path
 * @param {FormData} [body]
 * @returns {Promise<Response>}
 */
async function call(path, body) {
  const answer = await fetch(url + path, { method: body ? "POST" : "GET", headers, body });
  if (!answer.ok) throw new Error((await answer.json()).detail);
  return answer;
}

/**
 * @param {string} folder
 * @returns {Promise<string[]>} the files in its tree, without following links
 */
async function filesIn(folder) {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const lists = entries.map((entry) => {
    const path = join(folder, entry.name);
    // A model that lies in the home folder does not open all of it.
    return entry.isDirectory() && folder !== homedir() ? filesIn(path) : entry.isFile() ? [path] : [];
  });
  return (await Promise.all(lists)).flat();
}

/** The files in the model's folder tree, and in texture folders beside it. */
async function filesNear() {
  const beside = (await readdir(top, { withFileTypes: true }).catch(() => []))
    .filter((entry) => entry.isDirectory() && textureFolder.test(entry.name))
    .map((entry) => join(top, entry.name));
  return (await Promise.all([dirname(model), ...beside].map(filesIn))).flat();
}

/**
 * Every format spells out its side files' names: as they are, or escaped for JSON, XML or a URL.
 * @param {string} file
 */
async function namedBy(file) {
  const content = await readFile(file);
  /** @param {string} name */
  const spellings = (name) => [
    name,
    name.replaceAll(" ", "%20"),
    encodeURI(name),
    encodeURIComponent(name),
    name.replaceAll("&", "&amp;"),
  ].flatMap((text) => [
    text,
    text.replace(/[^ -~]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`),
  ]);
  /** @type {string[]} the text that leads up to each side file's extension */
  const texts = [];
  // In overlapping pieces, since a model may be longer than the longest string.
  for (let start = 0; start < content.length; start += 1 << 24) {
    const piece = content.toString("utf8", Math.max(start - 2000, 0), start + (1 << 24));
    for (const { 0: extension, index = 0 } of piece.matchAll(sideFile)) {
      texts.push(piece.slice(Math.max(index - 1600, 0), index + extension.length).toLowerCase());
    }
  }
  if (texts.length === 0) return [];
  return (await filesNear()).filter((path) =>
    spellings(basename(path)).some((name) => texts.some((t) => t.endsWith(name.toLowerCase()))));
}

const files = new Set([model, ...(await namedBy(model))]);
for (const library of [...files].filter((path) => /\.mtl$/i.test(path))) {
  for (const path of await namedBy(library)) files.add(path);
}

const scene = { size: 256, objects: [{ model: relative(top, model) }], views: { turntable: 4 } };
const form = new FormData();
form.append("scene", JSON.stringify(scene));
for (const path of files) {
  form.append("file", new Blob([new Uint8Array(await readFile(path))]), relative(top, path));
}

let job = await (await call("/v1/jobs", form)).json();
do {
  job = await (await call(`/v1/jobs/${job.id}?wait=30`)).json();
} while (job.status === "queued" || job.status === "running");
if (job.status !== "done") throw new Error(job.error?.detail ?? job.status);
for (const { message } of job.manifest.warnings) process.stderr.write(`warning: ${message}\n`);

for (const { name } of job.manifest.outputs) {
  const file = await call(`/v1/jobs/${job.id}/outputs/${name}`);
  await writeFile(name.replace("/", "-"), new Uint8Array(await file.arrayBuffer()));
}
