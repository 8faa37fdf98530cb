// The playground as its users meet it.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { PROGRAM, Playground, folder, launch, serve, write } from "./support.js";

const SMALL_CUBE = { size: [64, 48], objects: [{ shape: "cube" }] };
const SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
const PAINTED_SQUARE = `mtllib paint.mtl\nusemtl paint\n${SQUARE}`;
const PAINTS = { red: "1 0 0", green: "0 1 0", blue: "0 0 1" };

/** An OBJ whose colour is in its side file. Returns the paths of both. */
const writeSquare = (where, paint) => [write(`${where}/square.obj`, PAINTED_SQUARE),
                                       write(`${where}/paint.mtl`, `newmtl paint\nKd ${PAINTS[paint]}\n`)];
const strongestOf = (color) => Object.keys(PAINTS)[color.indexOf(Math.max(...color.slice(0, 3)))];

/** What the command line says of a scene. */
const ask = (command, text, ...words) => JSON.parse(
  execFileSync(PROGRAM, [command, write("asked.json", text), ...words, "--json"], { cwd: folder }));

describe("the playground", () => {
  let browser, service;
  before(async () => { [browser, service] = await Promise.all([launch(), serve()]); });
  after(() => Promise.all([browser?.close(), service?.stop()]));

  /** A test in a new tab, which shows the first example. */
  const inTab = (name, body, options) => it(name, async () => {
    const tab = await Playground.open(browser, service.url, options);
    try {
      await tab.settle();
      await body(tab, tab.page);
    } finally {
      await tab.close();
    }
  });

  inTab("draws every example", async (tab, page) => {
    const names = await page.$$eval("#example option:not([hidden])", (all) => all.map(({ value }) => value));
    const pictures = new Set();
    for (const name of names.reverse()) {
      await tab.choose("#example", name);
      assert.equal(await tab.text("#failure"), null, name);
      assert.equal(await tab.text("#fault"), null, name);
      pictures.add(await tab.picture("#cpu")).add(await tab.picture("#buffers label:last-child canvas"));
    }
    assert.equal(pictures.size, 2 * names.length);
  });

  inTab("opens a model with its side files, a folder, a zip and a scene", async (tab, page) => {
    await page.uncheck("#compare");
    const shows = async (name, paint) => {
      assert.equal(await tab.text("#fault"), null);
      assert.equal(await tab.text("#warnings li"), null);
      assert.equal(await page.textContent("#example :checked"), name);
      assert.equal(strongestOf(await tab.middle("#cpu")), paint);
    };
    await tab.drop(...writeSquare("loose", "red"));
    await shows("square.obj", "red");

    writeSquare("tree/inner", "green");
    await tab.drop(join(folder, "tree"));
    await shows("square.obj", "green");

    const zip = join(folder, "kit.zip");
    execFileSync("python3", ["-m", "zipfile", "-c", zip, ...writeSquare("zipped", "blue")]);
    const chooser = page.waitForEvent("filechooser");
    await page.click("#open");
    await (await chooser).setFiles(zip);
    await page.waitForSelector("#own:has-text('kit.zip')", { state: "attached" });
    await tab.settle();
    await shows("kit.zip", "blue");

    const scene = '\uFEFF{"size": 40, // mine\r\n"objects": [{"model": "Models\\\\Square.obj"}]}';
    await tab.drop(write("mine.json", scene), ...writeSquare("loose", "red"));
    await shows("mine.json", "red");
    assert.match(await tab.text("#scene"), /\/\/ mine\n.*sha256:/);

    await tab.drop(write("a.txt", "a"), write("b.txt", "b"));
    assert.match(await tab.text("#failure"), /No model is among these files/);
  });

  inTab("takes its formats, buffers and camera defaults from the program", async (tab, page) => {
    await page.route(/program\.js$/, async (route) => {
      const response = await route.fetch();
      const body = (await response.text()).replace('".obj"', '".obj", ".mesh"').replace('"uv"', '"depth"')
        .replace('"azimuth": 35', '"azimuth": 100');
      await route.fulfill({ response, body });
    });
    await page.reload();
    await tab.settle();
    const buffers = await page.$$eval("#buffers input", (all) => all.map((radio) => radio.value));
    assert.deepEqual(buffers.slice(-4), ["normal", "mip", "albedo", "depth"]);
    await tab.click("#buffers [value=depth]");
    assert.match(await tab.text("#cpu-note"), /^depth, /);

    await tab.drop(write("square.MESH", SQUARE), write("notes.txt", SQUARE.repeat(2)));
    assert.match(await page.textContent("#own"), /square\.MESH/);
    const { x, y } = await page.locator("#cpu").boundingBox();
    await page.mouse.move(x + 100, y + 100);
    await page.mouse.down();
    await page.mouse.move(x + 150, y + 150);
    await page.mouse.up();
    await tab.settle();
    assert.deepEqual((await tab.scene()).camera, { azimuth: 80, elevation: 42 });
  });

  inTab("follows a drag before it ends, and uploads the model once", async (tab, page) => {
    await tab.drop(write("large.obj", SQUARE + "# filler\n".repeat(20_000)));
    // The CPU's picture must not wait for a comparison, so these get no answer.
    await page.route(/gpu\.png/, () => {});
    const { x, y } = await page.locator("#cpu").boundingBox();
    await page.mouse.move(x + 100, y + 100);
    await page.mouse.down();
    for (const step of [25, 50]) {
      const earlier = await tab.picture("#cpu");
      await page.mouse.move(x + 100 + step, y + 100 + step);
      for (let tries = 0; await tab.picture("#cpu") === earlier; ++tries) {
        assert.ok(tries < 1000, "the picture did not follow");
        await page.waitForTimeout(50);
      }
    }
    await page.mouse.up();
    assert.deepEqual((await tab.scene()).camera, { azimuth: 15, elevation: 42 });
    const sentTo = (route) => tab.requests.filter((request) => request.url().includes(route));
    assert.equal(sentTo("/v1/assets").length, 1);
    assert.ok(sentTo("/v1/render").every((request) => request.postData().length < 2000));
  });

  inTab("shows each unticked stage in the difference, and leaves the GPU's picture alone", async (tab) => {
    const untick = async (key, cause) => {
      const [text, gpu, cpu, diff, causes] = [await tab.text("#scene"), await tab.picture("#gpu"),
        await tab.picture("#cpu"), await tab.picture("#diff"), await tab.legend("#causes")];
      await tab.click(`#stage-${key}`);
      const count = (await tab.legend("#causes"))[cause];
      assert.ok(count >= causes[cause] + 10, `${key}: ${cause} went from ${causes[cause]} to ${count}`);
      assert.ok(await tab.picture("#cpu") !== cpu && await tab.picture("#diff") !== diff, key);
      assert.ok(await tab.picture("#gpu") === gpu, `${key} changed the GPU's picture`);
      await tab.click(`#stage-${key}`);
      assert.equal(await tab.text("#scene"), text);
    };
    await tab.type((await tab.text("#scene")).replace("[480, 360]", "[160, 120]"));
    // With PBR, both sides take their ambient occlusion from the CPU's depth.
    await tab.choose("#shading", "lambert");
    await untick("near_clip", "coverage");
    await untick("cull", "coverage");
    await untick("subpixel_bits", "coverage");
    await untick("depth_test", "visibility");
    await untick("perspective_correct", "interpolation");
    await untick("filter", "filtering");
    await untick("antialias", "coverage");
    assert.match(await tab.text("#about-fill_rule"), /example “Shared edges”/);
    await tab.choose("#example", "shared_edges");
    assert.equal(await tab.text("#diff-note"), "identical");
    await untick("fill_rule", "coverage");
  });

  inTab("draws with the shader rasterizer, under the same switches", async (tab) => {
    await tab.choose("#example", "shared_edges");
    await tab.choose("#rasterizer", "shader");
    assert.deepEqual([await tab.text("#cpu-title"), await tab.text("#diff-note")], ["Shader", "identical"]);
    assert.match(await tab.text("#scene"), /^\/\/ These edges[^]*"rasterizer": "shader"/);
    await tab.click("#stage-fill_rule");
    assert.match(await tab.text("#diff-note"), /^\d+ pixels/);
  });

  inTab("keeps in the first panel what a comparison leaves out", async (tab) => {
    const mesh = { mode: "points", positions: [[0, 0, 0]], colors: ["#0f0"] };
    await tab.type({ size: 1, camera: { type: "look_at", eye: [0, 0, 1] }, objects: [{ mesh }] });
    assert.equal(strongestOf(await tab.middle("#cpu")), "green");
    assert.match(await tab.text("#warnings"), /^Comparison: .*points/);
  });

  inTab("shows a preset's stages as off, and overrides them", async (tab, page) => {
    // The filter's menu keeps the first example's mode.
    await tab.type({ ...SMALL_CUBE, pipeline: { preset: "PS1" } });
    assert.equal(await page.locator("#stages input:not(:checked)").count(), 4);
    await tab.click("#all-on");
    assert.deepEqual((await tab.scene()).pipeline,
      { preset: "PS1", subpixel_bits: 8, perspective_correct: true, filter: "bilinear", antialias: "msaa4" });
  });

  inTab("browses the buffers, with counts and timings", async (tab, page) => {
    await page.uncheck("#compare");
    const thumbnails = await page.$$eval("#buffers canvas", (all) => all.map((canvas) => canvas.toDataURL()));
    assert.equal(new Set(thumbnails).size, 15);
    const color = await tab.picture("#cpu");
    await tab.click("#buffers [value=cull]");
    assert.ok(await tab.picture("#cpu") !== color);
    assert.equal(await tab.text("#cpu-note"), "cull, 480 × 360");

    const { stats } = ask("render", await tab.text("#scene"), "--outputs", "color.png,cull.png", "-o", "out");
    const expected = { "kept": stats.kept, "faced away": stats.faced_away, "no sample": stats.covered_no_sample };
    assert.deepEqual(await tab.legend("#buffer-legend"), expected);
    assert.deepEqual(await tab.legend("#counts"), expected);
    const timings = await tab.legend("#timings");
    assert.ok("geometry" in timings && "tiles" in timings);

    await tab.click("#show-sheet");
    assert.ok(await page.$eval("#sheet", (sheet) => sheet.checkVisibility() && sheet.width > 4 * 480));
  });

  inTab("zooms to pixels, and explains the one that is clicked", async (tab, page) => {
    const { x, y, width, height } = await page.locator("#cpu").boundingBox();
    const scale = Math.min(width / 480, height / 360);
    await page.mouse.move(x + width / 2 - 89.5 * scale, y + height / 2 + 0.5 * scale);
    await page.mouse.wheel(0, -800);
    await page.waitForSelector(".zoomed");
    assert.ok(parseInt(await tab.text("#zoom")) > 1000);
    await page.mouse.down();
    await page.mouse.up();
    await tab.settle();
    // The pointer's place is rounded to the screen's pixels, which were then larger than the image's.
    const place = [await tab.text("#pixel-x"), await tab.text("#pixel-y")];
    assert.ok(Math.abs(place[0] - 150) <= 2 && Math.abs(place[1] - 180) <= 2, `${place}`);

    const text = await tab.text("#scene");
    const { color, triangles, triangle_id: visible } = ask("explain", text, ...place);
    assert.match(await tab.text("#pixel-summary"), new RegExp(`#${Buffer.from(color).toString("hex")}`));
    assert.equal(await page.locator("#pixel-triangles li").count(), triangles.length);
    assert.match(await tab.text("#pixel-triangles summary"), new RegExp(`^triangle ${visible} .*visible$`));

    await page.mouse.down();
    await page.mouse.move(x + width / 2, y + height / 2);
    await page.mouse.up();
    assert.equal(await tab.text("#scene"), text, "a drag while zoomed must pan, not orbit");
    await tab.click("#stage-depth_test");
    assert.match(await tab.text("#pixel-triangles"), /overwritten/);
    await tab.type(SMALL_CUBE);
    assert.equal(await tab.text("#pixel-x"), "", "the pixel is now outside the image");
  });

  inTab("shows errors at their place", async (tab, page) => {
    for (const [text, line, marked, message] of [
      ['{\n"size": 32,\n"objects": [{"shape": "cube", "scael": 2}]}', 3, '"scael": 2', /"scale"/],
      ['{\n/* größe */ "size": 32 ; }', 2, ";", /not valid JSON/],
      ['{"objects": [{"shape": "cube"}],\n"outputs": ["color.png", "dpeth.png"]}', 2, '"dpeth.png"', /depth/],
      ['{"objects": [\n\n\n{"model": "gone.stl"}]}', 4, '"model": "gone.stl"', /not found/],
    ]) {
      await tab.type(text);
      assert.deepEqual([await tab.text("#fault-place"), await tab.text("mark")], [`Line ${line}`, marked]);
      assert.match(await tab.text("#fault-text"), message);
      await page.click("#fault-place");
      assert.equal(await page.$eval("#scene", (area) => area.selectionStart), text.indexOf(marked));
    }
    await tab.drop(write("long.json", `/*${" ".repeat(40_000)}*/\n{"objects": [{"shape": "teapot"}]}`));
    assert.deepEqual([await tab.text("#fault-place"), await tab.text("mark")], ["Line 2", '"shape": "teapot"']);
    await tab.type({ ...SMALL_CUBE, views: { turntable: 1000 } });
    assert.deepEqual([await tab.text("#fault"), await tab.text("mark")], [null, null]);
    assert.equal(await tab.text("#cpu-note"), "color, 64 × 48");
  });

  inTab("marks a missing comma where it belongs", async (tab, page) => {
    for (const [head, tail] of [
      ['{\n"size": 32', ' // "a", b\n/* c */ "obj\\"ects": []}'],
      ['{\n"objects": [{"model": "größe//"}', "\n{}]}"],
      ['{\n"size": [32', " 24]}"],
    ]) {
      await tab.type(head + tail);
      assert.match(await tab.text("#fault-text"), /line 2, .*add a comma after this value/);
      await page.click("#fault-place");
      assert.equal(await page.$eval("#scene", (area) => area.selectionEnd), head.length);
    }
    for (const text of ['{"size": 007}', '{"size" 7}', '{"size": [7}', '{"size": 7']) {
      await tab.type(text);
      assert.doesNotMatch(await tab.text("#fault-text"), /comma/, text);
    }
  });

  inTab("keeps a long error inside a small window", async (tab, page) => {
    await tab.type({ ...SMALL_CUBE, ["long ".repeat(40)]: 1 });
    for (const [height, compares] of [[760, true], [760, false], [640, false]]) {
      await page.setViewportSize({ width: 1200, height });
      await page.setChecked("#compare", compares);
      await page.evaluate(() => scrollTo(0, 0));
      // What the box has no room for scrolls inside it.
      await page.$eval("#fault", (fault) => fault.scrollTo(0, fault.scrollHeight));
      for (const selector of ["#fault", "#fault-text"]) {
        const box = await page.locator(selector).boundingBox();
        assert.ok(box.height > 100 && box.y + box.height <= height, JSON.stringify([height, box]));
      }
    }
  });

  inTab("undoes and redoes typing, controls and drags, a step at a time", async (tab, page) => {
    const texts = [await tab.text("#scene")];
    for (const act of [
      () => tab.type(SMALL_CUBE),
      () => page.press("#cpu", "ArrowLeft"),
      () => page.uncheck("#stage-depth_test"),
      async () => {
        await page.hover("#cpu");
        await page.mouse.down();
        await page.mouse.move(500, 250, { steps: 3 });
        await page.mouse.up();
      },
      () => tab.choose("#example", "triangle"),
      () => page.locator("#scene").pressSequentially("// ab"),
    ]) {
      await act();
      texts.push(await tab.text("#scene"));
    }
    assert.equal(new Set(texts).size, texts.length);
    for (const [key, expected] of [["Control+z", [...[...texts].reverse().slice(1), texts[0]]],
                                   ["Control+Shift+z", texts.slice(1)]]) {
      for (const text of expected) {
        await page.press("#scene", key);
        assert.equal(await tab.text("#scene"), text, key);
      }
    }
  });

  inTab("names an edited scene, and keeps it through another example and a reload", async (tab, page) => {
    const shown = async () => [await page.textContent("#example :checked"), await tab.text("#scene")];
    const reload = () => page.reload().then(() => tab.settle());
    await tab.type(SMALL_CUBE);
    const edited = await shown();
    assert.equal(edited[0], "Edited: Every stage at work");
    await reload();
    assert.deepEqual(await shown(), edited);
    await tab.choose("#example", "triangle");
    assert.match(await tab.text("#status"), /brings back your edits/);
    await reload();
    assert.equal((await shown())[0], "One triangle");
    await tab.press("Control+z");
    assert.deepEqual(await shown(), edited);
    assert.equal(await tab.text("#cpu-note"), "color, 64 × 48");
  });

  inTab("takes a drop without a pause, and is never left covered", async (tab, page) => {
    const send = await tab.drag(write("quick.obj", SQUARE));
    await send("dragEnter");
    await send("dragOver");
    await send("drop", 900);
    await page.waitForSelector("#own:has-text('quick.obj')", { state: "attached" });
    assert.equal(await tab.text("#drop"), null);
    for (const end of [() => tab.press("Escape"), () => page.click("#zoom-in")]) {
      await send("dragEnter");
      await page.waitForSelector("#drop");
      await end();
      assert.equal(await tab.text("#drop"), null);
    }
  });

  inTab("copies a command that prints the service's error, and keeps the earlier picture", async (tab) => {
    await tab.type({ objects: [{ shape: "cube", scael: 2 }] });
    const earlier = write("refused/color.png", "earlier");
    const { status, stderr } = spawnSync("sh", ["-c", await tab.copied("#copy-curl")],
      { cwd: join(folder, "refused"), env: { PATH: process.env.PATH }, encoding: "utf8" });
    assert.equal(status, 1);
    assert.match(stderr, /scael/);
    assert.equal(readFileSync(earlier, "utf8"), "earlier");
    assert.ok(!existsSync(`${earlier}.part`));
  });

  inTab("works by keyboard alone", async (tab, page) => {
    const tabTo = async (selector) => {
      for (let presses = 0; !(await page.$(`${selector}:focus`)); ++presses) {
        assert.ok(presses < 30, `Tab does not reach ${selector}`);
        await page.keyboard.press("Tab");
      }
    };
    await tabTo("#example");
    await tab.press("ArrowDown");
    await tabTo("#compare");
    await tab.press("Space");
    await tabTo("#cpu");
    await tab.press("ArrowLeft", "ArrowDown");
    assert.deepEqual((await tab.scene()).camera, { azimuth: 33, elevation: 29 });
    await tab.press("+", "+", "Enter", "Shift+ArrowRight", "Shift+ArrowUp");
    assert.match(await tab.text("#pixel-summary"), /\(401, 249\) is #/);
    assert.ok(await page.$(".zoomed"));
    await tab.press("0");
    assert.ok(!(await page.$(".zoomed")));
    await tabTo("#stage-depth_test");
    await tab.press("Space");
    assert.deepEqual((await tab.scene()).pipeline, { depth_test: false });
    await tabTo("#buffers input");
    await tab.press("ArrowRight");
    assert.match(await tab.text("#cpu-note"), /^vertices/);
    for (const selector of ["#pixel-x", "summary", "#copy-curl", "#scene"]) await tabTo(selector);
  });

  inTab("follows the system's theme, keeps a chosen one, and fits any window", async (tab, page) => {
    const isDark = () => page.$eval("body", (body) => parseInt(getComputedStyle(body).backgroundColor.slice(4)) < 64);
    assert.equal(await isDark(), true);
    await tab.choose("#theme", "light");
    await page.reload();
    await tab.settle();
    assert.equal(await isDark(), false);
    for (const width of [360, 720, 1180]) {
      await page.setViewportSize({ width, height: 700 });
      const overflowing = await page.$$eval("html, .card, .body:not(#editor)", (all) =>
        all.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.id || box.tagName));
      assert.deepEqual(overflowing, [], `at ${width}`);
    }
  }, { colorScheme: "dark" });

  inTab("keeps file names and messages as text", async (tab, page) => {
    const markup = "<img src=x onerror=alert(1)>";
    await tab.drop(write(`${markup}.obj`, `mtllib ${markup}.mtl\nusemtl a\n${SQUARE}`));
    assert.equal(await page.textContent("#own"), `${markup}.obj`);
    assert.ok((await tab.text("#warnings")).includes(markup));
    await tab.drop(write(`${markup}.glb`, "glTF, cut short"));
    assert.ok((await tab.text("#fault-text")).includes(`${markup}.glb`));
    await tab.type({ ...SMALL_CUBE, [markup]: 1 });
    assert.ok((await tab.text("mark")).includes(markup));
    assert.equal(await page.locator("img[src=x]").count(), 0);
  });

  it("asks for a token, and copies JSON and a command that a shell runs as it is", async (t) => {
    const token = "s3cret-'$x";
    const guarded = await serve(["--token", token]);
    t.after(guarded.stop);
    const answer = await fetch(guarded.url);
    assert.match(answer.headers.get("Content-Security-Policy"), /^default-src 'none'; script-src 'self';/);
    assert.equal((await fetch(`${guarded.url}/playground/nothing.js`)).status, 404);

    const tab = await Playground.open(browser, guarded.url);
    t.after(() => tab.close());
    await tab.page.fill("#token", "wröng ✓");
    await tab.page.keyboard.press("Enter");
    await tab.page.waitForSelector("#token-reason:has-text('refused')");
    await tab.page.keyboard.press("Escape");
    await tab.settle();
    assert.match(await tab.text("#failure"), /token is wrong/);
    await tab.page.click("#retry");
    await tab.page.fill("#token", ` ${token} `);
    await tab.press("Enter");
    assert.equal(await tab.text("#failure"), null);

    const scene = { $schema: "it's $(touch ran) `touch ran` \\ \" ! // é\nSCENE\n", ...SMALL_CUBE };
    await tab.type(`/*\nSCENE\ntouch ran\n*/ ${JSON.stringify(scene, null, 1)} // it's`);
    const json = await tab.copied("#copy-json");
    assert.deepEqual(JSON.parse(json), scene);
    const command = await tab.copied("#copy-curl");
    assert.ok(!command.includes("s3cret"));
    execFileSync("sh", ["-c", command], { cwd: folder, env: { PATH: process.env.PATH, RASTERD_TOKEN: token } });
    ask("render", json, "-o", "direct.png");
    assert.deepEqual(readFileSync(join(folder, "color.png")), readFileSync(join(folder, "direct.png")));
    assert.ok(!existsSync(join(folder, "ran")));

    await tab.page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
    await tab.page.click("#copy-curl");
    assert.equal(await tab.text("#copy-text"), command);
  });

  it("works without a GPU worker, and says when the service is gone", async (t) => {
    const alone = join(folder, "rasterd");
    copyFileSync(PROGRAM, alone);
    const plain = await serve([], alone);
    t.after(plain.stop);
    const tab = await Playground.open(browser, plain.url);
    t.after(() => tab.close());
    await tab.settle();
    assert.match(await tab.text("#no-gpu"), /rasterd-gpu/);
    assert.deepEqual([await tab.text("#gpu-panel"), await tab.text("#failure")], [null, null]);
    const earlier = await tab.picture("#cpu");
    await tab.click("#stage-depth_test");
    assert.ok(await tab.picture("#cpu") !== earlier);
    assert.equal(tab.requests.filter((request) => request.url().includes("gpu.png")).length, 1);

    await plain.stop();
    await tab.click("#stage-depth_test");
    assert.match(await tab.text("#failure"), /does not answer/);
  });
});
