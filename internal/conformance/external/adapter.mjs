// Speaks the conformance protocol for just-bash or Bashkit, whose module is the one argument.
// Each shell keeps its default limits.
import { dirname } from "node:path/posix";
import { createInterface } from "node:readline";

const module = process.argv.at(-1);
const { Bash } = await import(module);

const bytes = (content) => (typeof content === "string" ? Buffer.from(content) : Buffer.from(content.base64, "base64"));
const text = (content) => bytes(content).toString();

// Each opener returns a function that runs a step in a fresh shell over the case's files.
async function openJustBash({ cwd, env, dirs, files }) {
  const shell = new Bash({ env });
  for (const dir of dirs) await shell.fs.mkdir(dir, { recursive: true });
  for (const [name, content] of Object.entries(files)) await shell.fs.writeFile(name, bytes(content));
  return ({ script, stdin }) => shell.exec(text(script), { cwd, stdin: text(stdin), rawScript: true });
}

function openBashkit({ cwd, env, dirs, files }) {
  const shell = new Bash({ cwd, env, username: env.USER });
  for (const dir of [...dirs, ...Object.keys(files).map((name) => dirname(name))]) shell.mkdir(dir, true);
  for (const [name, content] of Object.entries(files)) shell.writeFile(name, text(content));
  // Bashkit keeps a shell's state between calls and takes no input, so a subshell and a file stand in.
  return ({ script, stdin }) => {
    if (stdin === "") return shell.executeSync(`(${text(script)}\n)`);
    shell.writeFile("/tmp/.stdin", text(stdin));
    return shell.executeSync(`(${text(script)}\n) < /tmp/.stdin`);
  };
}

async function respond(request) {
  const steps = [];
  try {
    const run = await (module === "just-bash" ? openJustBash(request) : openBashkit(request));
    for (const step of request.steps) {
      const { stdout, stderr, exitCode } = await run(step);
      steps.push({ stdout, stderr, status: exitCode });
    }
    return { id: request.id, steps };
  } catch (error) {
    return { id: request.id, steps, error: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await respond(JSON.parse(line))));
}
