// Cards are made a page at a time as the user scrolls, so a large library opens at once. Names and
// messages only ever become text nodes.

/**
 * @typedef {object} Model
 * @property {string} model
 * @property {string} status
 * @property {number} bytes
 * @property {string} [url]
 * @property {number} [triangles]
 * @property {{message: string}[]} [warnings]
 * @property {{detail: string}} [error]
 */

const PAGE_SIZE = 120;

/** @type {Record<string, (model: Model) => boolean>} */
const FILTERS = {
  All: () => true,
  "With warnings": (model) => Boolean(model.warnings?.length),
  Failed: (model) => model.status === "failed",
  Unsupported: (model) => model.status === "unsupported",
};

/** @type {Record<string, (a: Model, b: Model) => number>} */
const ORDERS = {
  "By path": () => 0,
  "Largest file first": (a, b) => b.bytes - a.bytes,
  "Most triangles first": (a, b) => (b.triangles ?? 0) - (a.triangles ?? 0),
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const search = /** @type {HTMLInputElement} */ (byId("search"));
const filter = /** @type {HTMLSelectElement} */ (byId("filter"));
const order = /** @type {HTMLSelectElement} */ (byId("order"));
const cards = byId("cards");

/** @type {{title: string, models: Model[]}} */
const { title, models } = JSON.parse(byId("data").textContent ?? "");
let shown = models;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} bytes */
function fileSize(bytes) {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** @param {Model} model */
function picture(model) {
  if (model.url) {
    return element("a", { href: model.url },
      element("img", { loading: "lazy", decoding: "async", alt: model.model, src: model.url }));
  }
  const reason = model.status === "pending" ? "The run ended before this model." : "No picture.";
  return element("div", { className: "reason" }, model.error?.detail ?? reason);
}

/** @param {Model} model */
function card(model) {
  const nameStart = model.model.lastIndexOf("/", model.model.length - 2) + 1;
  const facts = [fileSize(model.bytes)];
  if (model.triangles) facts.unshift(counted(model.triangles, "triangle"));
  const article = element("article", { className: model.status },
    picture(model),
    element("div", { className: "name" }, model.model.slice(nameStart)),
    element("div", { className: "folder" }, model.model.slice(0, nameStart)),
    element("div", { className: "facts" }, facts.join(" · ")));
  if (model.warnings?.length) {
    article.append(element("details", {},
      element("summary", {}, counted(model.warnings.length, "warning")),
      ...model.warnings.map((warning) => element("p", {}, warning.message))));
  }
  return article;
}

const nearEnd = new IntersectionObserver((entries) => {
  if (entries.some((entry) => entry.isIntersecting)) addPage();
}, { rootMargin: "1000px" });

function addPage() {
  const start = cards.childElementCount;
  cards.append(...shown.slice(start, start + PAGE_SIZE).map(card));
  // Observing anew reports again if the end is still near.
  nearEnd.disconnect();
  if (cards.childElementCount < shown.length) nearEnd.observe(byId("more"));
}

/** @param {string} text */
const folded = (text) => text.normalize().toLowerCase();

function update() {
  const words = folded(search.value).split(" ");
  shown = models
    .filter(FILTERS[filter.value])
    .filter((model) => words.every((word) => folded(model.model).includes(word)))
    .sort(ORDERS[order.value]);
  const part = shown.length === models.length ? "" : `${shown.length.toLocaleString("en")} of `;
  byId("count").textContent = part + counted(models.length, "model");
  cards.replaceChildren();
  scrollTo(0, 0);
  addPage();
}

document.title = byId("title").textContent = title;
for (const [name, matches] of Object.entries(FILTERS)) {
  filter.append(new Option(`${name} (${models.filter(matches).length})`, name));
}
order.append(...Object.keys(ORDERS).map((name) => new Option(name)));
for (const control of [search, filter, order]) control.addEventListener("input", update);
update();
