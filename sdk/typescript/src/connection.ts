/** The one `vbash --rpc` process that serves all of this program's sandboxes. */
import { type ChildProcess, spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import type { Socket } from "node:net";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const PROTOCOL = 1;

/** Bytes as the protocol carries them. */
export type Data = string | { base64: string };

export function toData(content: string | Uint8Array): Data {
  return typeof content === "string" ? content : { base64: Buffer.from(content).toString("base64") };
}

export function toBuffer(data: Data): Buffer {
  return typeof data === "string" ? Buffer.from(data) : Buffer.from(data.base64, "base64");
}

export interface Objection {
  path: string;
  reason: string;
}

/** A failure of a call. A script that fails is a result, and not one of these. */
export class VbashError extends Error {
  override name = "VbashError";
  /** What stopped an apply, if `code` is "apply". */
  conflicts: Objection[] = [];
  refused: Objection[] = [];

  /** @param code Such as "ENOENT", "apply", "limit", "snapshot", "invalid" or "died". */
  constructor(readonly code: string, message: string) {
    super(/^E[A-Z]+$/.test(code) ? `${code}: ${message}` : message);
  }
}

/** What the server sends to run one of our commands. */
export interface CommandCall {
  call: number;
  name: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

/** What answers the server's requests for one sandbox. */
export interface Host {
  command(call: CommandCall, signal: AbortSignal): Promise<unknown>;
  lazyFile(path: string): Promise<Data>;
}

export interface RequestOptions {
  signal?: AbortSignal | undefined;
  onOutput?: ((stream: "stdout" | "stderr", data: Data) => void) | undefined;
  /** Kept from the garbage collector until the answer comes. */
  owner?: object;
}

interface Waiting extends RequestOptions {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

interface Message {
  id?: number;
  method?: "output" | "abandon" | "command" | "lazyFile";
  params: CommandCall & { sandbox: number; path: string; request: number; stream: "stdout" | "stderr"; data: Data };
  result?: unknown;
  error?: { message: string; data?: { kind: string; conflicts?: Objection[]; refused?: Objection[] } };
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function findProgram(): string {
  const named = process.env["VBASH_BIN"];
  const name = process.platform === "win32" ? "vbash.exe" : "vbash";
  const own = fileURLToPath(new URL(`../bin/${process.platform}-${process.arch}`, import.meta.url));
  const folders = [own, ...(process.env["PATH"] ?? "").split(delimiter).filter(Boolean)];
  const found = (named ? [named] : folders.map((folder) => join(folder, name))).find(isProgram);
  if (found) return found;
  const where = named ? `at VBASH_BIN (${named})` : "in this package or on PATH";
  throw new VbashError("noProgram", `There is no vbash program ${where}. Build it with "go install ./cmd/vbash" in a checkout of ` +
    "github.com/vbash-dev/vbash, or take it from a release, and put it on PATH or name it in VBASH_BIN.");
}

export class Connection {
  static #current: Connection | undefined;

  /** Returns the running process, or starts one. */
  static get(): Connection {
    if (!Connection.#current || Connection.#current.#death) Connection.#current = new Connection(findProgram());
    return Connection.#current;
  }

  /** The hosts of the sandboxes, by id. */
  readonly hosts = new Map<number, WeakRef<Host>>();
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, Waiting>();
  readonly #commands = new Map<number, AbortController>();
  #lastId = 0;
  #partial = "";
  #death: VbashError | undefined;

  private constructor(program: string) {
    this.#child = spawn(program, ["--rpc"], { stdio: ["pipe", "pipe", "inherit"], windowsHide: true });
    this.#child.on("error", (error) => this.#die(`could not run: ${error.message}`));
    this.#child.on("close", (status, signal) => this.#die(`ended with ${signal ?? `status ${status}`}`));
    this.#child.stdin?.on("error", () => undefined); // The process's end says more.
    this.#child.stdout?.setEncoding("utf8").on("data", (text: string) => this.#read(text));
    (this.#child.stdin as Socket | null)?.unref();
    this.request<{ protocol: number }>("hello", {}).then(
      ({ protocol }) => protocol === PROTOCOL || this.#die(`speaks protocol ${protocol}, and this package ${PROTOCOL}`),
      () => undefined,
    );
  }

  request<T>(method: string, params: object, options: RequestOptions = {}): Promise<T> {
    const id = ++this.#lastId;
    const cancel = () => this.#send({ method: "cancel", params: { request: id } });
    return new Promise<T>((resolve, reject) => {
      if (this.#death) throw this.#death;
      options.signal?.throwIfAborted();
      this.#send({ id, method, params });
      this.#waiting.set(id, { ...options, resolve, reject });
      this.#keepAlive();
      options.signal?.addEventListener("abort", cancel);
    }).finally(() => options.signal?.removeEventListener("abort", cancel));
  }

  /** Frees one of the server's objects. If the process is gone, so is the object. */
  async release(id: number): Promise<void> {
    await this.request("release", { id }).catch(() => undefined);
    this.hosts.delete(id);
  }

  /** The process keeps this program running only while a call waits for it. */
  #keepAlive(): void {
    const change = this.#waiting.size > 0 ? "ref" : "unref";
    this.#child[change]();
    (this.#child.stdout as Socket | null)?.[change]();
  }

  #send(message: object): void {
    this.#child.stdin?.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  }

  #read(text: string): void {
    const lines = text.split("\n");
    lines[0] = this.#partial + (lines[0] ?? "");
    this.#partial = lines.pop() ?? "";
    try {
      for (const line of lines) this.#receive(JSON.parse(line) as Message);
    } catch (error) {
      this.#die(`sent what is not its protocol (${String(error)})`);
    }
  }

  #receive(message: Message): void {
    const { id = 0, method, params, error } = message;
    if (method === "output") return this.#waiting.get(params.request)?.onOutput?.(params.stream, params.data);
    if (method === "abandon") return this.#commands.get(params.call)?.abort();
    if (method) return void this.#answer(message);
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    this.#keepAlive();
    if (!error) return waiting?.resolve(message.result);
    if (waiting?.signal?.aborted) return waiting.reject(waiting.signal.reason);
    const { kind = "invalid", ...objections } = error.data ?? {};
    waiting?.reject(Object.assign(new VbashError(kind, error.message), objections));
  }

  async #answer({ id, method, params }: Message): Promise<void> {
    const controller = new AbortController();
    this.#commands.set(params.call, controller);
    try {
      const host = this.hosts.get(params.sandbox)?.deref();
      if (!host) throw new Error("the sandbox is closed");
      this.#send({ id, result: await (method === "command" ? host.command(params, controller.signal) : host.lazyFile(params.path)) });
    } catch (error) {
      this.#send({ id, error: { code: 1, message: error instanceof Error ? error.message : String(error) } });
    } finally {
      this.#commands.delete(params.call);
    }
  }

  #die(how: string): void {
    this.#death ??= new VbashError("died", `The vbash process ${how}. Its sandboxes are lost; a new one starts a new process.`);
    this.#child.kill("SIGKILL");
    for (const waiting of this.#waiting.values()) waiting.reject(this.#death);
    for (const command of this.#commands.values()) command.abort();
    this.#waiting.clear();
    this.#keepAlive();
  }
}
