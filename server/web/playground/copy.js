// The scene for use elsewhere.
import { GPU_OUTPUT, addressOf } from "./api.js";
import { announce, byId } from "./dom.js";
import { gpuPins } from "./switches.js";
import { currentToken } from "./token.js";

/** @type {(word: string) => string} */
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * A POSIX shell command that makes the scene's own outputs. It names the token's variable, never
 * the token. The scene is a quoted here-document, which has no limit of length and expands nothing;
 * no line of strict JSON can end it. An error is printed, and never saved over an earlier picture.
 * @param {import("./scene_text.js").SceneText} scene
 */
export function curlCommand(scene) {
  const outputs = [scene.get(["outputs"]) ?? "color.png"].flat().map((name) => `${name}`.toLowerCase());
  const isOneFile = outputs.length === 1 && /^\w+\.\w+$/.test(outputs[0]) && !scene.get(["views"]);
  const compares = outputs.some((name) => GPU_OUTPUT.test(name));
  const url = addressOf("render", compares ? gpuPins(scene) : {});
  url.username = url.password = "";
  const file = isOneFile ? outputs[0] : "outputs.zip";
  const lines = [
    `if curl -sS --fail-with-body ${quoted(url.href)}`,
    ...(currentToken() ? ['-H "Authorization: Bearer $RASTERD_TOKEN"'] : []),
    `--data-binary @- >${file}.part <<'SCENE'`,
  ];
  return `${lines.join(" \\\n  ")}\n${scene.toStrictJson()}SCENE
then mv ${file}.part ${file}
else cat ${file}.part >&2; rm ${file}.part; false
fi
`;
}

/**
 * @param {string} text
 * @param {string} what
 */
export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    announce(`Copied ${what}.`);
  } catch {
    // Browsers give the clipboard only to localhost and HTTPS.
    const area = byId("copy-text", HTMLTextAreaElement);
    area.value = text;
    byId("copy-dialog", HTMLDialogElement).showModal();
    area.select();
  }
}
