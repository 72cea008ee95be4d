/** Sandboxes and shells. */
import { posix } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { type Command, type CommandContext, type CustomCommand, outputOf, textOf } from "./commands.js";
import { type CommandCall, Connection, type Data, type Host, type RequestOptions, toBuffer, toData } from "./connection.js";
import { FileSystem } from "./fs.js";
import { type BashOptions, type FileContent, type LazyFileProvider, refuse, translate } from "./options.js";

export interface ExecOptions {
  env?: Record<string, string>;
  replaceEnv?: boolean;
  cwd?: string;
  stdin?: FileContent;
  stdinKind?: "text" | "bytes";
  /** Words for the script's first command, which no shell expands. */
  args?: string[];
  /** Stops the script, which then has status 124. */
  signal?: AbortSignal;
  /** A script always runs as it is written. */
  rawScript?: boolean;
  timeoutMs?: number;
  /** These get the output as it is written. The result has it too. */
  onStdout?: (text: string) => void;
  onStderr?: (text: string) => void;
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  exitCode: number;
  /** The variables that the script ended with. */
  env: Record<string, string>;
  /** The limit that stopped the script, such as "timeout", or "cancelled". */
  stopped?: string;
}

export interface Change {
  path: string;
  kind: "created" | "modified" | "deleted" | "touched";
}

export interface ToolResult {
  text: string;
  isError: boolean;
  image?: { mediaType: string; base64: string };
}

interface Ran {
  stdout: Data;
  stderr: Data;
  exitCode: number;
  stopped?: string;
  variables?: Record<string, string>;
}

const aborted = { stderr: "bash: execution aborted\n", exitCode: 124, stopped: "cancelled" };
const text = (data: Data) => (typeof data === "string" ? data : textOf(toBuffer(data)));
const collected = new FinalizationRegistry<() => Promise<void>>((release) => void release());

/** An object of the server. It is freed by `close`, or else once it is garbage. */
class Handle {
  /** @internal */
  constructor(protected readonly connection: Connection, /** @internal */ public id: Promise<number>) {
    id.catch(() => undefined); // The first call reports it.
    collected.register(this, Handle.#releaser(connection, id), this);
  }

  /** This is apart from the constructor, so that the function does not hold the object. */
  static #releaser(connection: Connection, id: Promise<number>): () => Promise<void> {
    return () => id.then((known) => connection.release(known), () => undefined);
  }

  close(): Promise<void> {
    collected.unregister(this);
    return Handle.#releaser(this.connection, this.id)();
  }

  /** @internal */
  async idOn(connection: Connection): Promise<number> {
    if (connection !== this.connection) throw new TypeError("the checkpoint belongs to a vbash process that has ended");
    return this.id;
  }
}

/** The files at one moment, and a shell's state if a shell took it. */
export class Checkpoint extends Handle {}

/** What a sandbox and a shell both do. */
export abstract class Target extends Handle {
  /** @internal */
  protected async call<T>(method: string, params: object = {}, options: RequestOptions = {}): Promise<T> {
    return this.connection.request<T>(method, { target: await this.id, ...params }, { ...options, owner: this });
  }

  /** @internal */
  protected async make(method: string): Promise<number> {
    return (await this.call<{ id: number }>(method)).id;
  }

  /** Runs a script. One that fails, or that a limit stops, is a result and not an exception. */
  async exec(script: string, options: ExecOptions = {}): Promise<ExecResult> {
    const { env, replaceEnv, cwd, stdin, stdinKind, args, signal, timeoutMs, onStdout, onStderr, ...others } = options;
    refuse({ ...others, rawScript: undefined });
    const input = stdinKind === "bytes" && typeof stdin === "string" ? Buffer.from(stdin, "latin1") : stdin;
    const params = { script, env, replaceEnv, cwd, timeoutMs, stdin: input && toData(input), appendArgs: args, variables: true };
    try {
      const ran = await (onStdout || onStderr ? this.#stream(params, options) : this.call<Ran>("exec", params, { signal }));
      const result = { stdout: text(ran.stdout), stderr: text(ran.stderr), exitCode: ran.exitCode, env: ran.variables ?? {} };
      if (ran.stopped === "cancelled") return { ...result, ...aborted, stderr: result.stderr + aborted.stderr };
      return ran.stopped ? { ...result, stopped: ran.stopped } : result;
    } catch (error) {
      if (signal?.aborted && error === signal.reason) return { stdout: "", env: {}, ...aborted };
      throw error;
    }
  }

  /** Runs a script whose output has listeners. One that throws stops the script. */
  async #stream(params: object, { signal, onStdout, onStderr }: ExecOptions): Promise<Ran> {
    const collector = (listener?: (text: string) => void) => ({ listener, decoder: new StringDecoder(), chunks: [] as Buffer[] });
    const streams = { stdout: collector(onStdout), stderr: collector(onStderr) };
    const failed = new AbortController();
    const onOutput = (name: "stdout" | "stderr", data: Data) => {
      const { listener, decoder, chunks } = streams[name];
      const chunk = toBuffer(data);
      chunks.push(chunk);
      try {
        listener?.(decoder.write(chunk));
      } catch (error) {
        failed.abort(error);
      }
    };
    const either = signal ? AbortSignal.any([signal, failed.signal]) : failed.signal;
    const ran = await this.call<Ran>("exec", { ...params, stream: true }, { onOutput, signal: either });
    failed.signal.throwIfAborted();
    const whole = (name: "stdout" | "stderr") => textOf(Buffer.concat([...streams[name].chunks, toBuffer(ran[name])]));
    return { ...ran, stdout: whole("stdout"), stderr: whole("stderr") };
  }

  /** Reads a file as UTF-8. A relative path starts from the working directory. */
  async readFile(path: string): Promise<string> {
    return toBuffer(await this.call<Data>("readFile", { path })).toString();
  }

  /** Writes a file, and makes its folders. */
  async writeFile(path: string, content: FileContent): Promise<void> {
    await this.call("writeFile", { path, data: toData(content) });
  }

  async checkpoint(): Promise<Checkpoint> {
    return new Checkpoint(this.connection, Promise.resolve(await this.make("checkpoint")));
  }

  async #since<T>(method: string, checkpoint: Checkpoint, params: object = {}): Promise<T> {
    const id = await checkpoint.idOn(this.connection);
    return this.connection.request(method, { target: await this.id, checkpoint: id, ...params }, { owner: [this, checkpoint] });
  }

  async rollback(to: Checkpoint): Promise<void> {
    await this.#since("rollback", to);
  }

  changes(since: Checkpoint): Promise<Change[]> {
    return this.#since("changes", since);
  }

  /** Returns a unified diff, with names from `dir` on. With `binary`, git can apply it whatever the files hold. */
  async diff(since: Checkpoint, options: { dir?: string; binary?: boolean } = {}): Promise<string> {
    return text(await this.#since("diff", since, options));
  }

  /** Runs `work`, and rolls back if it throws. */
  async transaction<T>(work: (start: Checkpoint) => Promise<T>): Promise<T> {
    const start = await this.checkpoint();
    try {
      return await work(start);
    } catch (error) {
      await this.rollback(start);
      throw error;
    } finally {
      await start.close();
    }
  }

  /** Returns all that an overlay mount has not written to its folder yet, as a patch for git. */
  async pending(options: { mount?: string } = {}): Promise<string> {
    return text(await this.call("pending", options));
  }

  /** Writes an overlay mount's changes to its folder, or throws with `conflicts` and writes nothing. */
  apply(options: { mount?: string; paths?: string[]; force?: boolean; unsafe?: boolean } = {}): Promise<Change[]> {
    return this.call("apply", options);
  }

  async save(): Promise<Uint8Array> {
    return toBuffer(await this.call("save"));
  }

  async load(snapshot: Uint8Array): Promise<void> {
    await this.call("load", { data: toData(snapshot) });
  }

  /** Describes bash, read_file, edit_file and write_file for a model. They share one shell. */
  tools(): Promise<{ name: string; description: string; inputSchema: Record<string, unknown> }[]> {
    return this.call("tools");
  }

  callTool(name: string, input: unknown, signal?: AbortSignal): Promise<ToolResult> {
    return this.call("callTool", { name, input }, { signal });
  }
}

/** A bash whose folder, variables, functions and jobs last from one call to the next. */
export class Shell extends Target {
  /** @internal */
  constructor(readonly sandbox: Bash, connection: Connection, id: Promise<number>) {
    super(connection, id);
  }
}

/** What a sandbox hands down to its forks. */
interface Setup {
  cwd: string;
  env: Record<string, string>;
  lazy: Map<string, LazyFileProvider>;
  commands: Map<string, CustomCommand>;
}

/** A sandbox. Its files last, and each `exec` is a fresh shell, as in just-bash. */
export class Bash extends Target {
  readonly fs = new FileSystem((method, params) => this.call(method, params));
  readonly #setup: Setup;
  readonly #host: Host = {
    command: (call, signal) => this.#runCommand(call, signal),
    lazyFile: async (path) => {
      const content = await this.#setup.lazy.get(path)?.();
      if (content === undefined) throw new Error("its function gave no content");
      return toData(content);
    },
  };

  constructor(options?: BashOptions);
  /** @internal */
  constructor(options: undefined, fork: { connection: Connection; id: Promise<number>; setup: Setup });
  constructor(options: BashOptions = {}, fork?: { connection: Connection; id: Promise<number>; setup: Setup }) {
    const { connection, id, setup } = fork ?? create(options);
    super(connection, id);
    this.#setup = setup;
    this.id = id.then((known) => {
      connection.hosts.set(known, new WeakRef(this.#host));
      return known;
    });
    this.id.catch(() => undefined); // The first call reports it.
  }

  getCwd(): string {
    return this.#setup.cwd;
  }

  /** Returns the variables that were given to the constructor, with HOME and PWD. */
  getEnv(): Record<string, string> {
    return { PWD: this.#setup.cwd, ...this.#setup.env };
  }

  /** Adds a command for later calls. A shell that is open already does not get it. */
  registerCommand(command: CustomCommand): void {
    this.#setup.commands.set(command.name, command);
    this.id = this.id.then(async (target) => {
      await this.connection.request("define", { target, name: command.name });
      return target;
    });
    this.id.catch(() => undefined); // The next call reports it.
  }

  /** Returns an independent sandbox with the same files, at a cost that does not depend on them. */
  async fork(): Promise<Bash> {
    const setup = { ...this.#setup, commands: new Map(this.#setup.commands) };
    return new Bash(undefined, { connection: this.connection, id: Promise.resolve(await this.make("fork")), setup });
  }

  async shell(): Promise<Shell> {
    return new Shell(this, this.connection, Promise.resolve(await this.make("shell")));
  }

  async #command(name: string): Promise<Command> {
    const given = this.#setup.commands.get(name);
    if (!given) throw new Error("there is no such command");
    const command = "load" in given ? await given.load() : given;
    this.#setup.commands.set(name, command);
    return command;
  }

  async #runCommand({ call, name, args, cwd, env }: CommandCall, signal: AbortSignal): Promise<object> {
    const command = await this.#command(name);
    const input = toBuffer(await this.connection.request<Data>("stdin", { call }));
    let keepStdin = true;
    const context: CommandContext = {
      cwd, signal, fs: this.fs, env: new Map(Object.entries(env)),
      get stdin() {
        keepStdin = false;
        return input.toString("latin1");
      },
      exec: (script, options = {}) => this.exec(script, {
        signal, ...options, cwd: posix.resolve(cwd, options.cwd ?? "."), env: options.replaceEnv ? options.env ?? {} : { ...env, ...options.env },
      }),
    };
    const result = await command.execute(args, context);
    return { stdout: outputOf(result), stderr: result.stderr, exitCode: result.exitCode, keepStdin };
  }
}

function create(options: BashOptions) {
  const { params, lazy } = translate(options);
  const connection = Connection.get();
  const commands = new Map(options.customCommands?.map((command) => [command.name, command]));
  const id = connection.request<{ id: number }>("create", params).then((made) => made.id);
  return { connection, id, setup: { cwd: params.cwd, env: params.env, lazy, commands } };
}
