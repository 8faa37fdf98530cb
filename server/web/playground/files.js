// Turns dropped files into a scene. They are stored as assets, so each frame sends only its text.
import { Problem, storeAsset } from "./api.js";
import { announce, byId, counted } from "./dom.js";
import { FORMATS } from "./program.js";
import { SceneText } from "./scene_text.js";

/** @typedef {{file: File, path: string}} Chosen */

const EXTENSIONS = Object.values(FORMATS).flat();
/** @type {(path: string) => boolean} */
const isModel = (path) => EXTENSIONS.some((extension) => path.toLowerCase().endsWith(extension));

/** @type {Map<string, string>} */
const namesOfAssets = new Map();

/**
 * A message with file names for the assets' ids, except where it shows what to type.
 * @param {string} message
 */
export function withFileNames(message) {
  return message.replace(/sha256:[0-9a-f]{64}(?!#)/g, (id) => namesOfAssets.get(id) ?? id);
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Chosen[]>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const page = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (page.length === 0) return found.flat();
    // A hidden folder, such as .git, can be far larger than the model.
    found.push(...await Promise.all(page.filter(({ name }) => !name.startsWith(".")).map(filesUnder)));
  }
}

/** @type {(file: File) => Chosen} */
const loose = (file) => ({ file, path: file.name });

/** @param {DataTransfer} transfer */
async function droppedFiles(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return [...transfer.files].map(loose);
  return (await Promise.all(entries.map(filesUnder))).flat();
}

/**
 * @param {Chosen[]} files
 * @param {string} name
 */
async function store(files, name) {
  announce(`Uploading ${files.length === 1 ? name : counted(files.length, "file")}…`);
  const id = await storeAsset(files);
  namesOfAssets.set(id, name);
  return id;
}

/**
 * The scene, with assets in place of the names of the files that came with it.
 * @param {SceneText} scene
 * @param {Chosen[]} files
 */
async function withAssets(scene, files) {
  const objects = scene.get(["objects"]);
  const paths = [["environment"], ...(Array.isArray(objects) ? objects : []).flatMap((_, i) =>
    [["objects", i, "model"], ["objects", i, "material", "texture"]])];
  /** @type {(ending: string) => Chosen | undefined} */
  const endingIn = (ending) => files.find(({ path }) => `/${path}`.toLowerCase().endsWith(`/${ending}`));
  /** @type {Map<Chosen | Chosen[], string>} */
  const stored = new Map();
  for (const path of paths.filter((place) => typeof scene.get(place) === "string")) {
    const [name, member = ""] = scene.get(path).replaceAll("\\", "/").split(/(?<=\.(?:zip|kmz|zae))(?=#)/i);
    const chosen = endingIn(name.toLowerCase()) ?? endingIn(name.toLowerCase().split("/").pop());
    if (!chosen) continue;
    // A model finds its side files in the zip of them all.
    const bundled = path.at(-1) === "model" && files.length > 1 && !/\.(zip|kmz|zae)$/i.test(name);
    const key = bundled ? files : chosen;
    const id = stored.get(key) ?? await store([key].flat(), bundled ? "the upload" : chosen.path);
    stored.set(key, id);
    scene = scene.with(path, id + (bundled ? `#${chosen.path}` : member));
  }
  return scene;
}

/**
 * @param {Chosen[]} files
 * @returns {Promise<{name: string, scene: SceneText}>}
 */
export async function sceneOfFiles(files) {
  for (const chosen of files.filter(({ path }) => /\.jsonc?$/i.test(path))) {
    // The editor has only one kind of line end.
    const scene = new SceneText((await chosen.file.text()).replace(/\r\n?/g, "\n"));
    const others = files.filter((other) => other !== chosen);
    if (scene.get(["objects"]) || others.length === 0) {
      return { name: chosen.file.name, scene: await withAssets(scene, others) };
    }
  }
  const [model] = files.filter(({ path }) => files.length === 1 || isModel(path))
    .sort((a, b) => b.file.size - a.file.size);
  if (!model) {
    const endings = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(EXTENSIONS);
    throw new Problem({ detail: `No model is among these files. Add a file that ends in ${endings}.` });
  }
  const id = await store(files, model.file.name);
  const text = `{\n  "size": [640, 480],\n  "objects": [\n    {"model": ${JSON.stringify(id)}}\n  ]\n}\n`;
  return { name: model.file.name, scene: new SceneText(text) };
}

/** @param {(files: Promise<Chosen[]>) => void} open */
export function onFiles(open) {
  const input = byId("files", HTMLInputElement);
  byId("open").addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    if (input.files?.length) open(Promise.resolve([...input.files].map(loose)));
    input.value = "";
  });

  const overlay = byId("drop");
  /** @type {(type: "dragenter" | "dragover" | "drop", listener: (transfer: DataTransfer) => void) => void} */
  const on = (type, listener) => document.addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    listener(event.dataTransfer);
  });
  const [show, hide] = [false, true].map((hidden) => () => { overlay.hidden = hidden; });
  // An element takes a drop only if the last of these two that it got was accepted.
  on("dragenter", show);
  on("dragover", show);
  on("drop", (transfer) => {
    hide();
    open(droppedFiles(transfer));
  });
  document.addEventListener("dragleave", ({ relatedTarget }) => relatedTarget ?? hide());
  // A drag sends neither of these, so they show that it has ended.
  for (const type of ["keydown", "pointermove"]) document.addEventListener(type, hide);
}
