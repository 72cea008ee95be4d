// Runs scripts on a virtual shell from npm, over a copy of a folder, and times them.
// Arguments: the module and the folder. Requests and answers are lines of JSON.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const [module, input] = process.argv.slice(1);
const { Bash } = await import(module);
const cwd = "/home/user";
const files = {};
for (const name of readdirSync(input, { recursive: true })) {
  if (statSync(join(input, name)).isFile()) files[`${cwd}/${name}`] = readFileSync(join(input, name), "utf8");
}

// Their default limits refuse some workloads, so these are raised.
const many = 1e9;
const raised = (names) => Object.fromEntries(names.split(" ").map((name) => [name, many]));
const { options, run } = {
  "just-bash": {
    options: {
      executionLimits: raised(
        "maxCommandCount maxLoopIterations maxAwkIterations maxSedIterations maxJqIterations maxQueryElements " +
          "maxWorkUnits maxArrayElements maxBraceExpansionResults maxStringLength maxOutputSize maxGlobOperations " +
          "maxLiveBytes maxInputBytes maxTraversalEntries maxTraversalWork",
      ),
    },
    run: (shell, script) => shell.exec(script),
  },
  "@everruns/bashkit": {
    options: raised("maxCommands maxLoopIterations maxTotalLoopIterations maxMemory maxFunctionDepth maxInputBytes"),
    run: (shell, script) => shell.executeSync(script),
  },
}[module];

let loaded;
async function answer({ script, fresh }) {
  try {
    if (!fresh) loaded ??= new Bash({ ...options, cwd, files });
    const start = process.hrtime.bigint();
    const { stdout, stderr, exitCode } = await run(fresh ? new Bash() : loaded, script);
    return { stdout, stderr, status: exitCode, elapsed: Number(process.hrtime.bigint() - start) };
  } catch (error) {
    return { stderr: String(error), status: -1 };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  let reply = await answer(JSON.parse(line));
  // Bashkit also limits a whole session, so a failure gets a second try in a new one.
  if (reply.status !== 0) {
    loaded = undefined;
    reply = await answer(JSON.parse(line));
  }
  console.log(JSON.stringify(reply));
}
