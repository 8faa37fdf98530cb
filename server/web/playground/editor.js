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

function catchUp() {
  if (waiting && area.value !== waiting.text) area.value = waiting.text;
  clearTimeout(waiting?.timer);
  waiting = undefined;
  paint();
}

/** @param {string} text */
export function showText(text) {
  fault = undefined;
  clearTimeout(waiting?.timer);
  waiting = { text, timer: setTimeout(catchUp, PAUSE_MS) };
  if (text.length <= MOST_COLOURED_CHARACTERS || text === area.value) catchUp();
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
  if (document.activeElement !== area) scrollToFault();
}

function scrollToFault() {
  const [editor, mark] = [byId("editor"), underlay.querySelector("mark")];
  if (mark) editor.scrollTo(mark.offsetLeft - editor.clientWidth / 2, mark.offsetTop - editor.clientHeight / 2);
}

/** @param {(text: string) => void} listener */
export function onTyping(listener) {
  area.addEventListener("input", () => listener(area.value));
}

byId("fault-place").addEventListener("click", () => {
  if (!fault) return;
  area.setSelectionRange(fault.start, fault.end);
  area.focus();
  scrollToFault();
});
