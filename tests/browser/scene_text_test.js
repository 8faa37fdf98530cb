// The playground's edits of a scene's text, against the same edits of its value.
import assert from "node:assert/strict";
import { test } from "node:test";

import { orbited } from "../../server/web/playground/orbit.js";
import { SceneText } from "../../server/web/playground/scene_text.js";

const TEXTS = [
  "{}",
  '{"objects":[{"model":"a//b/*c*/\\"}.stl"}],"pipeline":null}',
  '\uFEFF// one\n{\n\t"pipeline": { /* two */ "cull": "back", // three\n"filter": 1},\n\t"size": [1, 2] // four\n}',
  '{\n  "camera": {"azimuth": 1},\n  "objects": []\n}\n',
];
const PATHS = [["pipeline", "cull"], ["pipeline", "filter"], ["camera", "azimuth"], ["gpu", "pipeline", "cull"]];
const VALUES = [undefined, undefined, false, 0, 'a "b",\n  c', [1, -2.5, 3]];

test("any run of edits keeps the text valid and changes one value each", () => {
  let seed = 1;
  const any = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
  for (let run = 0; run < 400; ++run) {
    let scene = new SceneText(any(TEXTS));
    for (let step = 0; step < 12; ++step) {
      const [path, value] = [any(PATHS), any(VALUES)];
      const edited = scene.with(path, value);
      assert.ok(edited.value, edited.text);
      for (const other of [...PATHS, ["objects"], ["size"]]) {
        assert.deepEqual(edited.get(other), other === path ? value : scene.get(other), edited.text);
      }
      scene = edited;
    }
  }
});

test("adding a value and removing it gives the same text", () => {
  for (const text of TEXTS) {
    const path = ["gpu", "rasterizer"];
    assert.equal(new SceneText(text).with(path, "shader").with(path, undefined).text, text);
  }
});

test("a pointer finds its key, or the nearest place that exists", () => {
  const scene = new SceneText('{"a/b": 1, /* "x": */ "list": [0, {"x": [5]}]}');
  const at = (pointer) => {
    const { start, end } = scene.placeOf({ pointer });
    return scene.text.slice(start, end);
  };
  assert.equal(at("/a~1b"), '"a/b": 1');
  assert.equal(at("/list/1/x/0"), "5");
  assert.equal(at("/list/1/missing"), '{"x": [5]}');
});

test("a look_at camera turns about its target and its up", () => {
  const scene = new SceneText('{"camera": {"type": "look_at", "eye": [1, -3, 1], "target": [1, 1, 1]}}');
  assert.deepEqual(orbited(scene, [0, 0, 1], 90, 0).get(["camera", "eye"]), [5, 1, 1]);
  assert.deepEqual(orbited(scene, [0, 0, 1], 0, 30).get(["camera", "eye"]), [1, -2.464, 3]);
});

test("a view without a camera turns the scene's", () => {
  const scene = new SceneText('{"camera": {"azimuth": 10, "elevation": 0}, "views": [{}]}');
  assert.equal(orbited(scene, undefined, 5, 0).get(["camera", "azimuth"]), 15);
});

test("a calibrated camera is never overwritten", () => {
  assert.equal(orbited(new SceneText('{"camera": {"type": "OpenCV"}}'), undefined, 5, 0), undefined);
});
