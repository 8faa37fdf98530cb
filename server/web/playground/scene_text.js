// The scene as the user wrote it. Controls change single values in this text, so its layout and its
// comments stay.

/**
 * @typedef {(string | number)[]} Path
 * @typedef {{start: number, end: number}} Span
 * @typedef {Span & {name: string, from: number}} Member  the span of its value; its key is at `from`
 */

export const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?/.source;
export const COMMENT = /\/\/[^\n]*|\/\*[^]*?(?:\*\/|$)/.source;

/**
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * JSON on one line, spaced as people write it.
 * @param {unknown} value
 */
function format(value) {
  return JSON.stringify(value, null, 1).replace(/(,?)\n */g, (_, comma) => comma && ", ");
}

/**
 * @param {string} json  valid
 * @param {number} open  where a value starts
 */
function membersAt(json, open) {
  /** @type {Member[]} */
  const members = [];
  if (!"{[".includes(json[open])) return members;
  const tokens = new RegExp(`${STRING}|[{}[\\]]|[^\\s"{}[\\],:]+`, "g");
  tokens.lastIndex = open + 1;
  let key = null;
  for (let depth = 0, token; (token = tokens.exec(json));) {
    const step = Number("{[".includes(token[0])) - Number("}]".includes(token[0]));
    if (depth === 0) {
      if (step < 0) break;
      if (json[open] === "{" && !key) {
        key = token;
        continue;
      }
      const name = key ? JSON.parse(key[0]) : `${members.length}`;
      members.push({ name, from: (key ?? token).index, start: token.index, end: 0 });
      key = null;
    }
    depth += step;
    members[members.length - 1].end = tokens.lastIndex;
  }
  return members;
}

export class SceneText {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    /** The text with blanks for its comments, so that places in the two agree. */
    this.json = text.replace(new RegExp(`(${STRING})|${COMMENT}|^\uFEFF`, "g"),
                             (match, string) => string ?? match.replace(/[^\n]/g, " "));
    /** @type {Record<string, any> | undefined} Undefined unless the text is a JSON object. */
    this.value = undefined;
    try {
      const value = JSON.parse(this.json);
      if (isObject(value)) this.value = value;
    } catch {
      // The service says what is wrong, and where.
    }
  }

  /**
   * Undefined for null too, which a scene takes as absent.
   * @param {Path} path
   * @returns {any}
   */
  get(path) {
    return path.reduce((/** @type {any} */ value, step) => value?.[step], this.value) ?? undefined;
  }

  /**
   * The same text with one value changed, added or, for undefined, removed.
   * @param {Path} path
   * @param {unknown} value
   * @returns {SceneText}
   */
  with(path, value) {
    if (!this.value) return this;
    const { member, missing } = this.#find(path);
    if (value === undefined) return missing.length ? this : this.#without(path, member);
    const nest = (/** @type {Path} */ keys) =>
      format(keys.reduceRight((inner, key) => ({ [key]: inner }), value));
    const siblings = missing.length && this.json[member.start] === "{"
      ? membersAt(this.json, member.start) : [];
    const last = siblings.at(-1);
    if (!last) return this.#replace(member.start, member.end, nest(missing));

    const added = nest(missing).slice(1, -1);
    // The list of objects is long, and would push a later key out of sight.
    const objects = siblings.find(({ name }) => name === "objects");
    const { from } = objects ?? last;
    const indent = this.text.slice(this.text.lastIndexOf("\n", from) + 1, from);
    const gap = indent.trim() ? " " : `\n${indent}`;
    return objects ? this.#replace(from, from, `${added},${gap}`)
      : this.#replace(last.end, last.end, `,${gap}${added}`);
  }

  /**
   * Where the service's error is, if it is about this text.
   * @param {import("./api.js").Problem} problem
   * @returns {Span | undefined}
   */
  placeOf({ code, message, pointer }) {
    const syntax = code === "invalid_json" && !pointer && /line (\d+), column (\d+)/.exec(message);
    if (syntax) {
      const lines = this.text.split("\n").slice(0, Number(syntax[1]));
      const line = lines.pop() ?? "";
      // The column counts bytes.
      const column = new TextEncoder().encodeInto(line, new Uint8Array(Number(syntax[2]) - 1)).read;
      const start = lines.reduce((sum, { length }) => sum + length + 1, column);
      return { start, end: start + 1 };
    }
    if (!pointer || !this.value) return undefined;
    const path = pointer.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    const { from, start, end } = this.#find(path).member;
    const isLong = this.text.slice(start, end).includes("\n");
    return { start: from, end: isLong ? start + 1 : end };
  }

  /** The text without its comments, for programs that read strict JSON. */
  toStrictJson() {
    return `${this.json.split("\n").map((line) => line.trimEnd()).filter(Boolean).join("\n")}\n`;
  }

  /**
   * The deepest member on the path, and the steps that lead nowhere from it.
   * @param {Path} path
   */
  #find(path) {
    const start = this.json.indexOf("{");
    /** @type {Member} */
    let member = { name: "", from: start, start, end: this.json.lastIndexOf("}") + 1 };
    for (const [depth, step] of path.entries()) {
      // Of a repeated key, the last counts.
      const next = membersAt(this.json, member.start).findLast(({ name }) => name === `${step}`);
      if (!next) return { member, missing: path.slice(depth) };
      member = next;
    }
    return { member, missing: [] };
  }

  /**
   * An object that becomes empty goes too.
   * @param {Path} path
   * @param {Member} member
   */
  #without(path, { from, end }) {
    const after = this.json.slice(end).search(/\S/) + end;
    if (this.json[after] === ",") {
      return this.#replace(from, after + 1 + this.text.slice(after + 1).search(/\S/), "");
    }
    const before = this.json.slice(0, from).trimEnd().length - 1;
    if (this.json[before] !== ",") {
      return path.length > 1 ? this.with(path.slice(0, -1), undefined) : this.#replace(from, end, "");
    }
    const comment = this.text.slice(before + 1, from);
    return this.#replace(before, end, comment.trim() && comment);
  }

  /**
   * @param {number} start
   * @param {number} end
   * @param {string} text
   */
  #replace(start, end, text) {
    return new SceneText(this.text.slice(0, start) + text + this.text.slice(end));
  }
}
