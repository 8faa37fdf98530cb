// A plain text area with invisible text, over a coloured copy that also marks the error.
import { byId, make } from "./dom.js";
import { COMMENT, STRING } from "./scene_text.js";

/** @typedef {import("./scene_text.js").Span} Span */

// A longer text is slow to lay out, so it gets no colours, and follows a drag only at its pauses.
const MOST_COLOURED_CHARACTERS = 30_000;
const PAUSE_MS = 300;
const TOKENS = new RegExp(
  `(?<string>${STRING})|(?<comment>${COMMENT})|(?<word>[-+.\\w]+)|[^"/\\w-]+|[^]`, "g");

const area = byId("scene", HTMLTextAreaElement);
const underlay = byId("underlay");
/** @type {Span | undefined} */
let fault;
/** @type {{text: string, timer: number} | undefined} */
let waiting;

const hasFocus = () => document.activeElement === area;

/** @param {string} text */
function coloured(text) {
  if (area.value.length > MOST_COLOURED_CHARACTERS) return [text];
  return [...text.matchAll(TOKENS)].flatMap((token) => {
    const kind = Object.entries(token.groups ?? {}).find(([, found]) => found)?.[0];
    const className = kind === "string" && text[token.index + token[0].length] === ":" ? "key" : kind;
    return token[0].split(/(\n)/).filter(Boolean).flatMap((piece) => {
      if (piece === "\n") return [piece, make("i")];
      return className ? make("span", { className }, piece) : piece;
    });
  });
}

function paint() {
  // An error at the very end needs a character to stand on.
  const text = `${area.value} `;
  const pieces = fault
    ? [...coloured(text.slice(0, fault.start)), make("mark", {}, ...coloured(text.slice(fault.start, fault.end))),
       ...coloured(text.slice(fault.end))]
    : coloured(text);
  underlay.replaceChildren(make("i"), ...pieces);
}

/**
 * Leaves the caret at the end of what changed.
 * @param {string} text
 */
function replaceText(text) {
  const old = area.value;
  let [start, tail] = [0, 0];
  const shorter = Math.min(old.length, text.length);
  while (start < shorter && old[start] === text[start]) ++start;
  while (start + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) ++tail;
  area.value = text;
  if (hasFocus()) area.setSelectionRange(text.length - tail, text.length - tail);
}

function catchUp() {
  if (waiting && area.value !== waiting.text) replaceText(waiting.text);
  clearTimeout(waiting?.timer);
  waiting = undefined;
  paint();
}

/** @param {string} text */
export function showText(text) {
  fault = undefined;
  clearTimeout(waiting?.timer);
  waiting = { text, timer: setTimeout(catchUp, PAUSE_MS) };
  if (text.length <= MOST_COLOURED_CHARACTERS || hasFocus() || text === area.value) catchUp();
}

export function clearFault() {
  byId("fault").hidden = true;
  area.ariaInvalid = "false";
}

/**
 * @param {Span} place
 * @param {string} message
 */
export function showFault(place, message) {
  fault = place;
  catchUp();
  byId("fault-place").textContent = `Line ${area.value.slice(0, place.start).split("\n").length}`;
  byId("fault-text").textContent = message;
  byId("fault").hidden = false;
  area.ariaInvalid = "true";
  if (!hasFocus()) scrollToFault();
}

function scrollToFault() {
  const [editor, mark] = [byId("editor"), underlay.querySelector("mark")];
  if (mark) editor.scrollTo(mark.offsetLeft - editor.clientWidth / 2, mark.offsetTop - editor.clientHeight / 2);
}

/**
 * @param {(text: string, run: object) => void} listener  `run` stays the same while the user types
 *     on, or deletes on, in one place
 */
export function onTyping(listener) {
  let run = { inputType: "", caret: -1 };
  area.addEventListener("beforeinput", ({ inputType }) => {
    const staysPut = area.selectionStart === run.caret && area.selectionEnd === run.caret;
    if (!staysPut || inputType !== run.inputType) run = { inputType, caret: -1 };
  });
  area.addEventListener("input", () => {
    run.caret = area.selectionEnd;
    listener(area.value, run);
  });
}

byId("fault-place").addEventListener("click", () => {
  if (!fault) return;
  area.setSelectionRange(fault.start, fault.end);
  area.focus();
  scrollToFault();
});
