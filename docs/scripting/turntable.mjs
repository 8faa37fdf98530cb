// Renders four views of the model named on the command line as a job: 000-color.png and so on.
import { Buffer } from "node:buffer";
import { readdir, readFile, realpath, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import process from "node:process";

const url = process.env.URL ?? "http://localhost:8080";
const headers = { Authorization: `Bearer ${process.env.TOKEN ?? ""}` };
const model = join(await realpath(dirname(process.argv[2])), basename(process.argv[2]));
const top = dirname(dirname(model));
const image = "png|jpe?g|webp|tga|bmp|gif|tiff?|ps[db]|dds|ktx2|exr";
const sideFile = new RegExp(`\\.(mtl|bin|${image})`, "gi");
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

/** @param {string} folder */
async function isHome(folder) {
  const names = await readdir(folder).catch(() => []);
  const usual = names.filter((name) => /^(Desktop|Documents|Downloads|Pictures)$/.test(name));
  return usual.length > 1 || folder === (await realpath(homedir()).catch(() => ""));
}

/**
 * @param {string} folder
 * @returns {Promise<string[]>} what in its tree is not hidden, nor a home folder's personal folder
 */
async function filesIn(folder) {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const home = await isHome(folder);
  const lists = entries.filter(({ name }) => !name.startsWith(".")).map((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return [path];
    return home && !textureFolder.test(entry.name) ? [] : filesIn(path);
  });
  return (await Promise.all(lists)).flat();
}

/** The files in the model's folder tree, and in texture folders beside it. */
async function filesNear() {
  const isKmz = basename(dirname(model)) === "models" && !(await isHome(top));
  const beside = (await readdir(top, { withFileTypes: true }).catch(() => []))
    .filter((entry) => entry.isDirectory())
    .filter(({ name }) => textureFolder.test(name) || (isKmz && /^(files|images)$/.test(name)))
    .map(({ name }) => join(top, name));
  const paths = (await Promise.all([dirname(model), ...beside].map(filesIn))).flat();
  // So that no link leads out.
  const targets = await Promise.all(paths.map((path) => realpath(path).catch(() => "")));
  const known = new Set(paths);
  return paths.filter((_, index) => known.has(targets[index]));
}

/**
 * The same in any letter case and Unicode form, and for all images with one stem.
 * @param {string} name
 */
function keyOf(name) {
  return name.normalize().toLowerCase().replace(new RegExp(`\\.(${image})$`), ".image");
}

/** @param {string} file */
async function readAsUtf8(file) {
  const content = await readFile(file);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[content.toString("hex", 0, 2)];
  return encoding ? Buffer.from(new TextDecoder(encoding).decode(content)) : content;
}

/**
 * Every format spells out its side files' names: as they are, or escaped for JSON, XML or a URL.
 * @param {string} file
 */
async function namedBy(file) {
  const content = await readAsUtf8(file);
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
  const texts = /\.obj$/i.test(file) ? [keyOf(file.replace(/obj$/i, "mtl"))] : [];
  // In overlapping pieces, since a model may be longer than the longest string.
  for (let start = 0; start < content.length; start += 1 << 24) {
    const piece = content.toString("utf8", Math.max(start - 2000, 0), start + (1 << 24));
    for (const { 0: extension, index = 0 } of piece.matchAll(sideFile)) {
      texts.push(keyOf(piece.slice(Math.max(index - 1600, 0), index + extension.length)));
    }
  }
  if (texts.length === 0) return [];
  return (await filesNear()).filter((path) =>
    spellings(basename(path)).some((name) => texts.some((t) => t.endsWith(keyOf(name)))));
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
