// Turns the scene's camera, in the form that it was written in.

/** @typedef {import("./scene_text.js").SceneText} SceneText */

// Straight above, a look_at camera has no up.
const STEEPEST = 89;
const RADIAN = 180 / Math.PI;

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: number[], b: number[]) => number[]} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: number[]) => number[]} */
const unit = (a) => a.map((value) => value / Math.hypot(...a));
/** @type {(degrees: number) => number} */
const belowPole = (degrees) => Math.min(Math.max(degrees, -STEEPEST), STEEPEST);
/** @type {(value: number, digits: number) => number} */
const rounded = (value, digits) => Number(value.toFixed(Math.min(Math.max(digits, 0), 100)));
/** @type {(value: unknown) => boolean} */
const isVector = (value) => Array.isArray(value) && value.length === 3 && value.every(Number.isFinite);

/**
 * @param {number[]} eye
 * @param {number[]} target
 * @param {number[]} up  of unit length
 * @param {number} around
 * @param {number} upward
 */
function turnedEye(eye, target, up, around, upward) {
  const offset = eye.map((value, i) => value - target[i]);
  const distance = Math.hypot(...offset);
  const right = unit(cross(up, offset));
  const level = cross(right, up);
  const azimuth = around / RADIAN;
  const elevation = belowPole(Math.asin(dot(offset, up) / distance) * RADIAN + upward) / RADIAN;
  const digits = 3 - Math.floor(Math.log10(distance));
  return target.map((value, i) => {
    const flat = level[i] * Math.cos(azimuth) + right[i] * Math.sin(azimuth);
    return rounded(value + distance * (flat * Math.cos(elevation) + up[i] * Math.sin(elevation)), digits);
  });
}

/**
 * Undefined for a camera that is exact numbers or a model's own, which a drag must not overwrite.
 * @param {SceneText} scene
 * @param {number[] | undefined} resolvedUp  of the camera as last drawn
 * @param {number} around  degrees
 * @param {number} upward  degrees
 * @param {import("./program.js").Angles} defaults
 */
export function orbited(scene, resolvedUp, around, upward, defaults) {
  const own = ["views", 0, "camera"];
  const inherits = !scene.get(own) && scene.get(["camera"]);
  const path = Array.isArray(scene.get(["views"])) && !inherits ? own : ["camera"];
  const camera = scene.get(path) ?? {};
  const type = String(camera.type ?? "orbit").toLowerCase();
  if (type === "orbit") {
    const azimuth = (Number(camera.azimuth ?? defaults.azimuth) + around) % 360;
    const elevation = belowPole(Number(camera.elevation ?? defaults.elevation) + upward);
    if (Number.isNaN(azimuth + elevation)) return scene;
    return scene.with([...path, "azimuth"], rounded(azimuth, 1))
      .with([...path, "elevation"], rounded(elevation, 1));
  }
  if (type !== "look_at") return undefined;
  const [eye, target, up] = [camera.eye, camera.target ?? [0, 0, 0], camera.up ?? resolvedUp];
  if (![eye, target, up].every(isVector)) return scene;
  const turned = turnedEye(eye, target, unit(up), around, upward);
  return isVector(turned) ? scene.with([...path, "eye"], turned) : undefined;
}
