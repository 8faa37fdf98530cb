// The scene's earlier texts, which outlast a reload of this tab. The text area's own undo cannot
// serve: it replays typing onto a text that the controls have since rewritten.

/**
 * @typedef {object} Step
 * @property {string} text
 * @property {string} name  of the example or file that it began as
 * @property {string} [example]  that example's value in the menu
 * @property {boolean} [isEdited]
 */

const KEY = "rasterd-history";
const MOST_STEPS = 200;

/** @type {{steps: Step[], at: number}} */
let { steps, at } = JSON.parse(sessionStorage.getItem(KEY) ?? "null") ?? { steps: [], at: -1 };
/** @type {object | undefined} */
let lastRun;

/** @type {() => Step | undefined} */
export const currentStep = () => steps[at];

/**
 * @param {Step} step
 * @param {object} [run]  changes in a row that share one, such as a drag's, are undone together
 */
export function record(step, run) {
  const kept = steps.slice(0, run && run === lastRun ? at : at + 1);
  steps = [...kept, step].slice(-MOST_STEPS);
  at = steps.length - 1;
  lastRun = run;
}

/** @returns {boolean} whether the browser had room, at least for the current text */
function save() {
  return [{ steps, at }, { steps: steps.slice(at, at + 1), at: 0 }].some((state) => {
    try {
      sessionStorage.setItem(KEY, JSON.stringify(state));
      return true;
    } catch {
      return false;
    }
  });
}

/**
 * -1 to undo, 1 to redo, and 0 for any other key.
 * @param {KeyboardEvent} event
 */
function directionOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  if (!(ctrlKey || metaKey) || altKey) return 0;
  // On a layout without Latin letters, a shortcut goes by the key's place.
  const name = /^[ -~]$/.test(key) ? `Key${key.toUpperCase()}` : code;
  if (name === "KeyZ") return shiftKey ? 1 : -1;
  return name === "KeyY" && ctrlKey ? 1 : 0;
}

/** @param {(step: Step) => void} show */
export function onUndoAndRedo(show) {
  /** @type {(event: Event, direction: number) => void} */
  const move = (event, direction) => {
    if (!direction) return;
    event.preventDefault();
    if (!steps[at + direction]) return;
    at += direction;
    lastRun = undefined;
    show(steps[at]);
  };
  document.addEventListener("keydown", (event) => {
    if (!document.querySelector("dialog[open], [type=number]:focus")) move(event, directionOf(event));
  });
  // The browser's menus undo without a key.
  document.addEventListener("beforeinput", (event) => {
    if (!(event.target instanceof HTMLTextAreaElement)) return;
    move(event, { historyUndo: -1, historyRedo: 1 }[event.inputType] ?? 0);
  });
}

// A phone may discard a hidden tab without unloading it.
document.addEventListener("visibilitychange", save);
window.addEventListener("beforeunload", (event) => {
  if (!save() && currentStep()?.isEdited) event.preventDefault();
});
