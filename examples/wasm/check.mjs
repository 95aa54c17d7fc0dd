// node check.mjs BP BOT.wasm…
//
// In every case that the bot can meet, each module must draw as the command's distribution says.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { VALUES, load } from "./bot.mjs";

const TOLERANCE = 1e-12;
const [bp, ...modules] = process.argv.slice(2);

let cases = [{}];
for (const [name, values] of Object.entries({ ...VALUES, H: [29.5, 30, 70] })) {
  cases = cases.flatMap((senses) => values.map((value) => ({ ...senses, [name]: value })));
}
const model = fileURLToPath(new URL("../models/bot.bp", import.meta.url));
const input = [Object.keys(cases[0]), ...cases.map(Object.values)].join("\n");
const options = { input, encoding: "utf8", maxBuffer: 1 << 26 };
const output = execFileSync(
  bp,
  ["ask", model, "decide", "--cases", "-", "--format", "json"],
  options,
);
const answers = output
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
assert.equal(answers.length, 3888);

for (const path of modules) {
  const decide = await load(path);
  answers.forEach(({ values: [states], p }, at) => {
    let below = 0;
    states.forEach((state, index) => {
      const ends = [below + TOLERANCE, (below += p[index]) - TOLERANCE];
      if (ends[0] < ends[1])
        assert.deepEqual(
          ends.map((end) => decide(cases[at], end)),
          [state, state],
        );
    });
  });
  assert.throws(() => decide({ ...cases[0], W: "Sword" }), RangeError);
  assert.throws(() => decide({ ...cases[0], H: NaN }), RangeError);
  const bytes = readFileSync(path);
  console.log(
    `${path}: ${answers.length} cases agree; ${bytes.length} bytes, ${gzipSync(bytes).length} gzipped`,
  );
}
