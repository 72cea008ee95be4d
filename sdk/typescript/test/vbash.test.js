import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { Bash, defineCommand } from "vbash";
import { createTools } from "vbash/ai";

const output = async (target, script) => (await target.exec(script)).stdout;

/** Runs a program of its own, which has Bash and `child()`, the id of its one vbash process. */
function program(source, env = {}, flags = []) {
  const prelude = `import { Bash } from "vbash"; import { readFileSync } from "node:fs";
    const child = () => Number(readFileSync("/proc/self/task/" + process.pid + "/children", "utf8"));`;
  return promisify(execFile)(process.execPath, [...flags, "--input-type=module", "-e", prelude + source], { env: { ...process.env, ...env } });
}

test("output is streamed, and a listener can stop the script", async () => {
  const controller = new AbortController();
  let seen = "";
  const onStdout = (text) => {
    seen += text;
    if (seen === "é") controller.abort();
  };
  const result = await new Bash().exec("printf '\\xc3'; printf '\\xa9'; sleep 600", { onStdout, signal: controller.signal });
  assert.deepEqual([result.stdout, result.exitCode], ["é", 124]);
  await assert.rejects(new Bash().exec("echo; sleep 600", { onStdout: () => assert.fail("from the listener") }), /from the listener/);
});

test("a command hears that its script was stopped, and may answer late", async () => {
  const controller = new AbortController();
  let heard;
  const hearing = new Promise((resolve) => { heard = resolve; });
  const bash = new Bash({ customCommands: [defineCommand("wait-for-it", async (_, { signal }) => {
    signal.addEventListener("abort", heard);
    controller.abort();
    await hearing;
    return { stdout: "late", stderr: "", exitCode: 0 };
  })] });
  assert.equal((await bash.exec("wait-for-it", { signal: controller.signal })).stopped, "cancelled");
  await hearing;
  assert.equal(await output(bash, "echo on"), "on\n");
});

test("shells, forks, transactions and snapshots", async () => {
  const bash = new Bash({ customCommands: [defineCommand("show", async (_, { fs }) => ({ stdout: await fs.readFile("/tmp/f"), stderr: "", exitCode: 0 }))] });
  const shell = await bash.shell();
  await shell.exec("cd /tmp; x=1; echo old >f");
  const fork = await bash.fork();
  await assert.rejects(shell.transaction(async (start) => {
    await shell.exec("x=2; echo new >f");
    assert.deepEqual(await shell.changes(start), [{ path: "/tmp/f", kind: "modified" }]);
    assert.match(await shell.diff(start, { dir: "/tmp" }), /^diff --git a\/f b\/f\n[^]*-old\n\+new\n$/);
    assert.equal(await output(fork, "show"), "old\n");
    throw new Error("not approved");
  }), /not approved/);
  const restored = await new Bash().shell();
  await restored.load(await shell.save());
  assert.equal(await output(restored, "echo $x; cat f"), "1\nold\n");
  await assert.rejects(restored.load(new Uint8Array(3)), { code: "snapshot" });
  await bash.close();
  await assert.rejects(shell.exec(":"), /closed/);
  assert.equal(await output(fork, "show"), "old\n");
});

test("a mount is applied, unless there is a conflict", async (t) => {
  const host = await mkdtemp(join(tmpdir(), "vbash-"));
  t.after(() => rm(host, { recursive: true }));
  const bash = new Bash({ mounts: [{ host, path: "/p" }], cwd: "/p" });
  await bash.exec("echo a >a; echo b >b");
  await writeFile(join(host, "b"), "theirs");
  await assert.rejects(bash.apply(), { code: "apply", conflicts: [{ path: "/b", reason: "was made in the meantime" }] });
  assert.deepEqual(await bash.apply({ paths: [] }), []);
  assert.deepEqual(await bash.apply({ paths: ["a"] }), [{ path: "/a", kind: "created" }]);
  assert.match(await bash.pending(), /^diff --git a\/b/);
  await bash.apply({ force: true });
  assert.equal(await readFile(join(host, "b"), "utf8"), "b\n");
  await assert.rejects(new Bash({ mounts: [{ host: join(host, "none"), path: "/p" }] }).exec(":"), { code: "ENOENT" });
});

test("the engines and the network are there if asked for", async (t) => {
  const server = createServer((_, response) => response.end("served")).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await new Promise((resolve) => server.once("listening", resolve));
  const url = `http://127.0.0.1:${server.address().port}/`;
  const bash = new Bash({ python: true, javascript: true, network: { allowedUrlPrefixes: [url] }, limits: { timeoutMs: -1 } });
  assert.equal(await output(bash, `python3 -c 'print(6 * 7)'; js-exec -c 'console.log(6 * 7)'; curl -s ${url}`), "42\n42\nserved");
  assert.equal(await output(new Bash(), "command -v python3 js-exec curl"), "");
});

test("the tools work in the AI SDK's loop", async () => {
  const usage = { inputTokens: {}, outputTokens: {} };
  const call = (toolName, input) => ({ type: "tool-call", toolCallId: toolName, toolName, input: JSON.stringify(input) });
  const replies = [[call("bash", { command: "cat none" }), call("read_file", { path: "/p.png" })], [{ type: "text", text: "done" }]];
  const model = new MockLanguageModelV3({ doGenerate: async () => ({ content: replies.shift(), finishReason: { unified: "tool-calls" }, usage, warnings: [] }) });
  const tools = await createTools(new Bash({ files: { "/p.png": Buffer.from("89504e470d0a1a0a", "hex") } }));
  await generateText({ model, tools, prompt: "Look.", stopWhen: stepCountIs(2) });
  const [failed, picture] = model.doGenerateCalls[1].prompt.at(-1).content.map((part) => part.output);
  assert.deepEqual(failed, { type: "error-text", value: "cat: none: No such file or directory\n[exit status 1]" });
  assert.deepEqual(picture.value, [{ type: "image-data", data: "iVBORw0KGgo=", mediaType: "image/png" }]);
});

test("if the child dies, calls fail and the next sandbox starts another", async () => {
  const { stdout } = await program(`
    const bash = new Bash();
    const onStdout = () => process.kill(child(), "SIGKILL");
    console.log(await bash.exec("echo; sleep 600", { onStdout }).catch((error) => error.message));
    console.log(await bash.exec(":").catch((error) => error.code), (await new Bash().exec("echo again")).stdout);`);
  assert.match(stdout, /^The vbash process ended with SIGKILL.*\ndied again\n/);
});

test("the child neither holds its parent nor outlives it", async () => {
  for (const ending of ["", `await bash.exec("echo; sleep 600", { onStdout: () => process.kill(process.pid, "SIGKILL") })`]) {
    const { stdout } = await program(`const bash = new Bash(); await (await bash.shell()).exec("sleep 600 &"); console.log(child()); ${ending}`).catch((error) => error);
    const state = () => readFile(`/proc/${Number(stdout)}/stat`, "utf8").then((stat) => stat.split(" ")[2], () => "Z");
    assert.ok(Number(stdout) > 0);
    while (await state() !== "Z") await sleep(20);
  }
});

test("a sandbox that is garbage is freed", async () => {
  const { stdout } = await program(`
    const kept = new Bash();
    await new Bash().exec(":");
    while (kept.connection.hosts.size > 1) { await new Promise((done) => setTimeout(done, 10)); gc(); }
    console.log((await kept.exec("echo kept")).stdout);`, {}, ["--expose-gc"]);
  assert.equal(stdout, "kept\n\n");
});

test("with no program, it says how to get one", async () => {
  await assert.rejects(program("new Bash()", { VBASH_BIN: "", PATH: "" }), /no vbash program in this package or on PATH.*go install/);
  await assert.rejects(program("new Bash()", { VBASH_BIN: "/none" }), /no vbash program at VBASH_BIN \(\/none\)/);
});
