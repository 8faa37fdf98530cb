// One scene is shown at a time, so only its pictures are decoded. Names and messages only ever
// become text nodes.

/**
 * @typedef {object} Finding
 * @property {string} subject
 * @property {string} message
 * @property {string} [details]
 * @property {number[] | null} [bounds]
 * @property {Record<string, string>} [pictures]
 *
 * @typedef {object} Scene
 * @property {string} name
 * @property {string} status
 * @property {Finding[]} findings
 * @property {{message: string}[]} warnings
 *
 * @typedef {object} Result
 * @property {string[]} notices
 * @property {boolean} ok
 * @property {string} folder
 * @property {number} image_revision
 * @property {string} summary
 * @property {number} seconds
 * @property {Scene[]} scenes
 * @property {string[]} other_files
 */

const STATUS_ORDER = ["failed", "error", "updated", "passed"];
const LARGEST_SCALE = 64;

/** @type {(selector: string, within?: ParentNode) => HTMLElement} */
const find = (selector, within = document) =>
  /** @type {HTMLElement} */ (within.querySelector(selector));

/** @type {Result} */
const result = JSON.parse(find("#data").textContent ?? "");
const stage = find("#stage");
const split = /** @type {HTMLInputElement} */ (find("#split"));
const modeButtons = [...find("#modes").querySelectorAll("button")];
const images = [...stage.querySelectorAll("img")];

/** @type {Finding | undefined} */
let shown;
let chosenMode = "side";
// The point of the image that is in the middle of each frame, and screen pixels to one of its own.
const view = { x: 0, y: 0, scale: 1, fitted: true };

/**
 * Clones a template's button, and fills its parts.
 * @param {string} id
 * @param {string[]} texts
 */
function row(id, texts) {
  const template = /** @type {HTMLTemplateElement} */ (find(id));
  const button = find("button", document.importNode(template.content, true));
  texts.forEach((text, i) => { button.children[i].textContent = text; });
  return button;
}

/** @param {HTMLElement} button */
function markCurrent(button) {
  button.parentElement?.querySelector("[aria-current]")?.removeAttribute("aria-current");
  button.setAttribute("aria-current", "true");
}

/** @type {(id: string, status: string) => void} */
function setBadge(id, status) {
  Object.assign(find(id), { className: `badge ${status}`, textContent: status });
}

/** The frame under this column of the window, or else the first. */
function frameBox(x = 0) {
  const boxes = [...stage.querySelectorAll("figure")].map((pane) => pane.getBoundingClientRect());
  const visible = boxes.filter((box) => box.width > 0);
  return visible.find((box) => x <= box.right) ?? visible[0] ?? new DOMRect();
}

/** @type {(region: number[], margin: number) => void} */
function frame([x, y, width, height], margin) {
  const box = frameBox();
  view.x = x + width / 2;
  view.y = y + height / 2;
  view.scale = Math.min((box.width - margin) / width, (box.height - margin) / height, LARGEST_SCALE);
}

function draw() {
  if (view.fitted) {
    const loaded = images.filter((image) => image.hasAttribute("src"));
    frame([0, 0, Math.max(1, ...loaded.map((image) => image.naturalWidth)),
      Math.max(1, ...loaded.map((image) => image.naturalHeight))], 16);
  }
  const box = frameBox();
  const left = Math.round(box.width / 2 - view.x * view.scale);
  const top = Math.round(box.height / 2 - view.y * view.scale);
  stage.style.setProperty("--view", `translate(${left}px, ${top}px) scale(${view.scale})`);
  stage.style.setProperty("--check", `${Math.max(2, 2 * Math.round(8 / view.scale))}px`);
  stage.style.setProperty("--split", `${split.value}%`);
  stage.classList.toggle("magnified", view.scale >= 2);
  find("#place").textContent = `${Math.round(view.scale * 100)}%`;
}

/**
 * Keeps the point that lies (dx, dy) from a frame's middle.
 * @param {number} factor
 */
function zoom(factor, dx = 0, dy = 0) {
  const scale = Math.min(Math.max(view.scale * factor, 1 / LARGEST_SCALE), LARGEST_SCALE);
  view.x += dx / view.scale - dx / scale;
  view.y += dy / view.scale - dy / scale;
  Object.assign(view, { scale, fitted: false });
  draw();
}

/** @param {MouseEvent} event */
function fromMiddle(event) {
  const box = frameBox(event.clientX);
  return [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2];
}

/** @param {string} mode */
function setMode(mode) {
  chosenMode = mode;
  const pictures = shown?.pictures ?? {};
  for (const button of modeButtons) {
    button.disabled = button.value !== "side" && !pictures[button.value === "diff" ? "diff" : "golden"];
    if (button.disabled && button.value === chosenMode) mode = "side";
  }
  for (const button of modeButtons) button.setAttribute("aria-pressed", `${button.value === mode}`);
  stage.dataset.mode = mode;
  draw();
}

/** @param {Finding} finding */
function showFinding(finding) {
  shown = finding;
  ["golden", "actual", "actual", "diff"].forEach((role, i) => {
    const address = finding.pictures?.[role];
    if (address) images[i].src = address;
    else images[i].removeAttribute("src");
  });
  find("#golden").hidden = !finding.pictures?.golden;
  find("#zoom-change").toggleAttribute("disabled", !finding.bounds);
  find("#viewer").hidden = false;
  view.fitted = true;
  setMode(chosenMode);
}

/** @param {Scene} scene */
function showScene(scene) {
  find("#name").textContent = scene.name;
  setBadge("#status", scene.status);
  find("#viewer").hidden = true;
  /** @type {Finding[]} */
  const findings = scene.status !== "passed" ? scene.findings : [
    { subject: "outputs", message: "all match their goldens" },
    ...scene.warnings.map(({ message }) => ({ subject: "warnings", message: "as expected", details: message })),
  ];
  const rows = findings.map((finding) => {
    const button = row("#finding-row", [finding.subject, finding.message, finding.details ?? ""]);
    button.classList.toggle("plain", !finding.pictures);
    if (finding.pictures) button.onclick = () => { markCurrent(button); showFinding(finding); };
    return button;
  });
  find("#findings").replaceChildren(...rows);
  rows.find((button) => button.onclick)?.click();
}

function listScenes() {
  const words = /** @type {HTMLInputElement} */ (find("#search")).value.toLowerCase().split(" ");
  const list = find("#list");
  list.replaceChildren();
  for (const scene of result.scenes) {
    if (!words.every((word) => scene.name.toLowerCase().includes(word))) continue;
    const subjects = [...new Set(scene.findings.map((finding) => finding.subject))];
    const more = subjects.length > 3 ? ` and ${subjects.length - 3} more` : "";
    const button = row("#scene-row", [scene.name, subjects.slice(0, 3).join(", ") + more]);
    button.className = scene.status;
    button.onclick = () => { markCurrent(button); showScene(scene); };
    list.append(button);
  }
  list.querySelector("button")?.click();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.target === find("#search") || event.ctrlKey || event.metaKey || event.altKey) return;
  const current = document.querySelector("#list [aria-current]");
  const target = {
    j: current?.nextElementSibling,
    k: current?.previousElementSibling,
    "+": find("#zoom-in"),
    "-": find("#zoom-out"),
    0: find("#zoom-fit"),
  }[event.key] ?? modeButtons[Number(event.key) - 1];
  if (!(target instanceof HTMLElement)) return;
  target.click();
  target.scrollIntoView({ block: "nearest" });
}

for (const button of modeButtons) button.onclick = () => setMode(button.value);
for (const image of images) image.onload = draw;
split.oninput = draw;
new ResizeObserver(draw).observe(stage);
find("#zoom-in").onclick = () => zoom(2);
find("#zoom-out").onclick = () => zoom(0.5);
find("#zoom-one").onclick = () => zoom(1 / view.scale);
find("#zoom-fit").onclick = () => { view.fitted = true; draw(); };
find("#zoom-change").onclick = () => { frame(shown?.bounds ?? [], 80); zoom(1); };
stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  const [dx, dy] = fromMiddle(event);
  zoom(2 ** (-event.deltaY / 300), dx, dy);
}, { passive: false });
stage.addEventListener("pointermove", (event) => {
  if (event.target === split) return;
  if (event.buttons === 1) {
    view.x -= event.movementX / view.scale;
    view.y -= event.movementY / view.scale;
    zoom(1);
  }
  const [dx, dy] = fromMiddle(event);
  const [x, y] = [view.x + dx / view.scale, view.y + dy / view.scale].map(Math.floor);
  find("#place").textContent = `x ${x}, y ${y} · ${Math.round(view.scale * 100)}%`;
});
addEventListener("keydown", onKey);
find("#search").oninput = listScenes;

document.title = `rasterd check: ${result.summary}`;
setBadge("#verdict", result.ok ? "passed" : "failed");
find("#summary").textContent = result.summary;
find("#facts").textContent =
  `${result.folder} · image revision ${result.image_revision} · ${result.seconds.toFixed(2)} s`;
for (const notice of result.notices) {
  find("#notices").append(Object.assign(document.createElement("p"), { textContent: notice }));
}
find("#others").hidden = result.other_files.length === 0;
find("#others summary").textContent = `Files left alone (${result.other_files.length})`;
find("#others pre").textContent = result.other_files.join("\n");
result.scenes.sort((a, b) => STATUS_ORDER.indexOf(a.status) - STATUS_ORDER.indexOf(b.status));
listScenes();
