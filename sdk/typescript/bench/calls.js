// Times short calls on vbash and on just-bash, in turns, and checks that they agree.
import assert from "node:assert/strict";
import * as justBash from "just-bash";
import * as vbash from "vbash";

const files = { "/data/users.json": JSON.stringify([{ name: "Ada" }, { name: "Grace" }]), "/data/log": "GET /a\nGET /b\nPUT /a\n".repeat(20) };
const workloads = {
  echo: (_, bash, n) => bash.exec(`echo hello ${n}`),
  pipeline: (_, bash, n) => bash.exec(`grep GET /data/log | cut -d' ' -f2 | sort -u # ${n}`),
  jq: (_, bash, n) => bash.exec(`jq -r '.[].name' /data/users.json # ${n}`),
  "new sandbox and echo": ({ Bash }, _, n) => new Bash({ files }).exec(`echo hello ${n}`),
};
const warmUp = 200;
const calls = 1000;
const median = (times) => times.slice(warmUp).sort((a, b) => a - b)[calls / 2];

for (const [name, run] of Object.entries(workloads)) {
  const sides = [vbash, justBash].map((module) => ({ module, bash: new module.Bash({ files }), times: [], outputs: [] }));
  for (let batch = 0; batch < warmUp + calls; batch += 100) {
    for (const { module, bash, times, outputs } of sides) {
      for (let n = batch; n < batch + 100; n++) {
        const start = performance.now();
        outputs.push((await run(module, bash, n)).stdout);
        times.push(performance.now() - start);
      }
    }
  }
  assert.deepEqual(sides[0].outputs, sides[1].outputs);
  const [ours, theirs] = sides.map(({ times }) => median(times));
  console.log(`${name}: ${ours.toFixed(3)} ms, just-bash ${theirs.toFixed(3)} ms (${(ours / theirs).toFixed(2)})`);
}
