// Each case makes the same calls on the installed just-bash and on vbash, and compares what they give.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createBashTool } from "bash-tool";
import * as justBash from "just-bash";
import * as vbash from "vbash";

const brief = ({ stdout, stderr, exitCode }) => ({ stdout, stderr, exitCode });
const status = ({ stdout, exitCode }) => ({ stdout, exitCode });
const ok = (stdout) => ({ stdout, stderr: "", exitCode: 0 });
const failure = (promise) => promise.then(() => "no error", (error) => error.message.split(":")[0]);

async function each(bash, calls, view = brief) {
  const results = [];
  for (const call of calls) results.push(view(await bash.exec(...[call].flat())));
  return results;
}

const cases = {
  async "where it starts"({ Bash }) {
    const all = [undefined, { files: { "/a/b": "x" } }, { cwd: "/w" }, { files: { rel: "x" }, cwd: "/w", env: { HOME: "/h" } }].map((o) => new Bash(o));
    return Promise.all(all.map(async (bash) => [bash.getCwd(), bash.getEnv().HOME, brief(await bash.exec("pwd; echo ~; cat /rel 2>/dev/null; :"))]));
  },

  "files last and variables do not": ({ Bash }) => each(new Bash({ env: { A: "1" } }), ["x=1; echo é$A >f; cd /; f() { :; }", "echo $x; cat f; exit 3"]),

  "options of exec": ({ Bash }) => each(new Bash({ env: { A: "1" }, files: { "/d/f": "" } }), [
    ["echo $A $B", { env: { B: "2" } }], "echo $B", ["echo [$A] $B", { env: { B: "2" }, replaceEnv: true }], ["pwd; ls", { cwd: "/d" }],
    ["wc -c", { stdin: "é" }], ["wc -c", { stdin: "é", stdinKind: "bytes" }], ["cat", { stdin: "" }], ["echo", { args: ["a  b", "$x", "'", "*"] }],
    ["echo 1 | cat; echo 2", { args: ["a"] }], ["cat <<E\n  a\nE", { rawScript: true }], "\n  echo a\n  echo 'b\n  c'\n", "printf '\\xff'",
    ["echo no", { signal: AbortSignal.abort() }],
  ]),

  "an abort while it runs": async ({ Bash }) => brief(await new Bash().exec("sleep 20; echo no", { signal: AbortSignal.timeout(20) })),

  async "the variables of a result"({ Bash }) {
    const { env } = await new Bash({ env: { A: "1" } }).exec("x=2; export y=3; cd /tmp", { env: { B: "4" } });
    return [env.A, env.B, env.x, env.y, env.PWD, env.HOME];
  },

  async "kinds of file"({ Bash }) {
    let loads = 0;
    const lazy = async () => `lazy ${++loads}\n`;
    const files = { "/b": new Uint8Array([0, 255]), "/l/a": lazy, "/l/b": lazy, "/x": { content: "echo ran", mode: 0o755, mtime: new Date(1e12) } };
    const bash = new Bash({ files });
    return [await each(bash, ["base64 /b", "/x", "wc -c /l/a; echo more >>/l/a; cat /l/a"]), loads, (await bash.fs.stat("/x")).mtime];
  },

  async "readFile and writeFile"({ Bash }) {
    const bash = new Bash({ cwd: "/w" });
    await bash.writeFile("a/b", "é");
    return [await bash.readFile("/w/a/b"), await bash.readFile("a/b"), await failure(bash.readFile("none")), await failure(bash.readFile("a"))];
  },

  async "the file system"({ Bash }) {
    const { fs } = new Bash();
    await fs.mkdir("/d/e", { recursive: true });
    await fs.writeFile("/d/f", "00ff", "hex");
    await fs.appendFile("/d/f", "x");
    await fs.cp("/d", "/c", { recursive: true });
    await fs.mv("/c/f", "/c/g");
    await fs.chmod("/c/g", 0o600);
    await fs.symlink("g", "/c/l");
    await fs.rm("/d/e");
    const { isFile, mode, size } = await fs.stat("/c/l");
    return [
      [...await fs.readFileBuffer("/c/g")], await fs.readFile("/c/g", "base64"), isFile, mode, size, (await fs.lstat("/c/l")).isSymbolicLink,
      await fs.readdirWithFileTypes("/c"), await fs.readdir("/d"), await fs.readlink("/c/l"), await fs.realpath("/c/l"), await fs.exists("/d/e"),
      await failure(fs.mkdir("/d")), await failure(fs.rm("/d")), await failure(fs.rm("/none")), await failure(fs.rm("/none", { force: true })),
    ];
  },

  "custom commands"({ Bash, defineCommand, decodeBytesToUtf8, bytesOutput }) {
    const bash = new Bash({ cwd: "/w", customCommands: [
      defineCommand("show", async (args, ctx) => ok(JSON.stringify([args, ctx.cwd, ctx.env.get("Y")]) + "\n")),
      defineCommand("upper", async (_, ctx) => ok(decodeBytesToUtf8(ctx.stdin).toUpperCase())),
      defineCommand("pass", async (_, ctx) => ok(ctx.stdin)),
      defineCommand("raw", async (_, ctx) => ({ ...ok(""), ...bytesOutput(ctx.stdin) })),
      defineCommand("fail", async () => ({ stdout: "", stderr: "no\n", exitCode: 3 })),
      defineCommand("boom", async () => { throw new Error("bad"); }),
      defineCommand("peek", async ([name], ctx) => ok(await ctx.fs.readFile(ctx.fs.resolvePath(ctx.cwd, name)))),
      defineCommand("twice", async (args, ctx) => ctx.exec(`${args.join(" ")}; ${args.join(" ")}`, { cwd: ctx.cwd })),
      { name: "late", load: async () => defineCommand("late", async () => ok("loaded\n")) },
    ] });
    bash.registerCommand(defineCommand("added", async () => ok("added\n")));
    return each(bash, [
      "export Y=2; show 'a b' é", "echo é☃ | upper", "echo é☃ | pass", "echo /wA= | base64 -d | raw | base64", "fail || echo $?", "boom; echo $?",
      "echo text >f; peek f", "twice show x", "late; added", "seq 3 | while read n; do show $n; done", "seq 2 >n; while read n; do show $n; done <n",
      "seq 2 | xargs -n 1 show",
    ]);
  },

  async limits({ Bash }) {
    const run = (executionLimits, ...scripts) => each(new Bash({ executionLimits }), scripts, ({ exitCode }) => exitCode);
    return [
      await run({ maxLoopIterations: 50 }, "for i in {1..50}; do :; :; done", "for i in {1..51}; do :; done", "while true; do :; done"),
      await run({ maxCommandCount: 100 }, "for i in {1..80}; do :; done", "for i in {1..200}; do :; done"),
      await run({ maxCallDepth: 10 }, "f() { (($1)) && f $(($1 - 1)); :; }; f 5", "f() { f; }; f"),
    ];
  },

  "a choice of commands": ({ Bash }) => each(new Bash({ commands: ["echo", "cat"] }), ["echo a | cat", "ls", "sqlite3 :memory: 'select 1'"], status),

  async "as the sandbox of bash-tool"({ Bash }) {
    const { tools } = await createBashTool({ sandbox: new Bash({ cwd: "/workspace" }), files: { "src/a.txt": "one\n" } });
    return [
      await tools.writeFile.execute({ path: "b.txt", content: "two\n" }, {}),
      await tools.bash.execute({ command: "cat src/a.txt b.txt | tee c.txt; exit 2" }, {}),
      await tools.readFile.execute({ path: "c.txt" }, {}),
    ];
  },
};

for (const [name, run] of Object.entries(cases)) {
  test(name, async () => assert.deepEqual(await run(vbash), await run(justBash)));
}

test("an option that vbash lacks throws by name", async () => {
  assert.throws(() => new vbash.Bash({ fs: new justBash.InMemoryFs() }), /option fs$/);
  assert.throws(() => new vbash.Bash({ executionLimits: { maxAwkIterations: 1 } }), /executionLimits\.maxAwkIterations/);
  assert.throws(() => new vbash.Bash({ javascript: { bootstrap: "" } }), /javascript\.bootstrap/);
  assert.throws(() => new vbash.Bash({ network: { maxRedirects: 1 } }), /network\.maxRedirects/);
  await assert.rejects(new vbash.Bash().exec("", { colour: true }), /option colour/);
});
