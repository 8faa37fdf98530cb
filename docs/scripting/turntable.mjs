// Renders four views of the model named on the command line as a job: 000-color.png and so on.
import { readFile, writeFile } from "node:fs/promises";
import process from "node:process";

const url = process.env.URL ?? "http://localhost:8080";
const headers = { Authorization: `Bearer ${process.env.TOKEN ?? ""}` };

/**
 * @param {string} path
 * @param {FormData} [body]
 * @returns {Promise<Response>}
 */
async function call(path, body) {
  const answer = await fetch(url + path, { method: body ? "POST" : "GET", headers, body });
  if (!answer.ok) throw new Error((await answer.json()).detail);
  return answer;
}

const model = process.argv[2];
const scene = { size: 256, objects: [{ model }], views: { turntable: 4 } };
const form = new FormData();
form.append("scene", JSON.stringify(scene));
form.append("file", new Blob([new Uint8Array(await readFile(model))]), model);

let job = await (await call("/v1/jobs", form)).json();
do {
  job = await (await call(`/v1/jobs/${job.id}?wait=30`)).json();
} while (job.status === "queued" || job.status === "running");
if (job.status !== "done") throw new Error(job.error?.detail ?? job.status);

for (const { name } of job.manifest.outputs) {
  const file = await call(`/v1/jobs/${job.id}/outputs/${name}`);
  await writeFile(name.replace("/", "-"), new Uint8Array(await file.arrayBuffer()));
}
