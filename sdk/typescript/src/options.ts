/** The options of `new Bash`, which are just-bash's and some of our own. */
import { posix } from "node:path";
import type { CustomCommand } from "./commands.js";
import { toData } from "./connection.js";

export type FileContent = string | Uint8Array;
export type LazyFileProvider = () => FileContent | Promise<FileContent>;
export type InitialFiles = Record<string, FileContent | LazyFileProvider | { content: FileContent; mode?: number; mtime?: Date }>;

/** Each of just-bash's limits that vbash has, and our name for it. */
const limitNames = {
  maxCallDepth: "depth",
  maxCommandCount: "commands",
  maxLoopIterations: "loopTurns",
  maxExecutionTimeMs: "timeoutMs",
  maxOutputSize: "output",
  maxSourceBytes: "script",
  maxFileSystemBytes: "fileBytes",
  maxLiveBytes: "memory",
} as const;

export type ExecutionLimits = { [name in keyof typeof limitNames]?: number };

/** vbash's own limits. A negative one is off. */
export type Limits = { [name in (typeof limitNames)[keyof typeof limitNames] | "files" | "jobs" | "steps" | "jobTimeoutMs"]?: number };

export interface Mount {
  /** A folder of this machine. */
  host: string;
  path: string;
  /** With "overlay", the default, changes stay in memory until `apply`. */
  mode?: "overlay" | "readonly" | "writable";
}

export interface BashOptions {
  files?: InitialFiles;
  env?: Record<string, string>;
  cwd?: string;
  customCommands?: CustomCommand[];
  /** The standard programs to keep; by default all. */
  commands?: string[];
  executionLimits?: ExecutionLimits;
  executionLimitProfile?: "normal" | "hardened";
  network?: { allowedUrlPrefixes?: string[]; allowedMethods?: string[]; dangerouslyAllowFullInternetAccess?: boolean };
  python?: boolean;
  javascript?: boolean;
  mounts?: Mount[];
  limits?: Limits;
  user?: string;
  hostname?: string;
}

/** Throws for the first of the options that are left over. One that is undefined was not given. */
export function refuse(others: object, prefix = ""): void {
  const [name] = Object.entries(others).find(([, value]) => value !== undefined) ?? [];
  if (name) throw new TypeError(`vbash does not support the option ${prefix}${name}`);
}

function limitsOf(given: ExecutionLimits): Limits {
  const limits: Limits = {};
  for (const [name, value] of Object.entries(given) as [string, number | undefined][]) {
    if (value === undefined) continue;
    if (!Object.hasOwn(limitNames, name)) refuse({ [name]: value }, "executionLimits.");
    if (!(value >= 1)) throw new RangeError(`executionLimits.${name} must be 1 or more`);
    limits[limitNames[name as keyof ExecutionLimits]] = value > Number.MAX_SAFE_INTEGER ? -1 : Math.floor(value);
  }
  return limits;
}

function rulesOf(network: NonNullable<BashOptions["network"]>): object[] {
  const { allowedUrlPrefixes = [], allowedMethods, dangerouslyAllowFullInternetAccess: anywhere, ...others } = network;
  refuse(others, "network.");
  if (anywhere) return [{ prefix: "*", methods: allowedMethods ?? ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"] }];
  if (allowedMethods?.length === 0) return []; // To the server, no methods means GET and HEAD.
  return allowedUrlPrefixes.map((prefix) => ({ prefix, methods: allowedMethods }));
}

/** Returns the parameters of the protocol's "create", and the files to be fetched later. */
export function translate(options: BashOptions) {
  const { files, env, cwd, customCommands = [], commands, executionLimits = {}, executionLimitProfile = "normal", network = {}, python,
    javascript, mounts, limits, user, hostname, ...others } = options;
  refuse(others);
  if (typeof javascript === "object") refuse(javascript, "javascript.");
  if (!["normal", "hardened"].includes(executionLimitProfile)) throw new TypeError('executionLimitProfile must be "normal" or "hardened"');
  const lazy = new Map<string, LazyFileProvider>();
  const described = Object.entries(files ?? {}).map(([name, file]): [string, object] => {
    const path = posix.resolve("/", name);
    if (typeof file === "string" || file instanceof Uint8Array) return [path, { data: toData(file) }];
    if (typeof file !== "function") return [path, { data: toData(file.content), mode: file.mode, mtimeMs: file.mtime?.getTime() }];
    lazy.set(path, file);
    return [path, { lazy: true }];
  });
  // just-bash starts at the root, which is then home too, if it is given files or a folder.
  const home = files || cwd ? "/" : "/home/user";
  const params = {
    files: Object.fromEntries(described),
    cwd: posix.resolve("/", cwd ?? home),
    env: { HOME: home, ...env },
    commands: customCommands.map(({ name }) => ({ name })),
    standard: commands,
    limits: { ...limitsOf(executionLimits), ...limits },
    hardened: executionLimitProfile === "hardened",
    network: rulesOf(network),
    javascript: Boolean(javascript),
    python, mounts, user, hostname,
  };
  return { params, lazy };
}
