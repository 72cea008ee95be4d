/** A sandbox's files, with the methods of just-bash's file system. */
import { posix } from "node:path";
import { type Data, toBuffer, toData, VbashError } from "./connection.js";
import type { FileContent } from "./options.js";

export interface FsStat {
  isFile: boolean;
  isDirectory: boolean;
  isSymbolicLink: boolean;
  mode: number;
  size: number;
  mtime: Date;
}

interface Info {
  name: string;
  type: string;
  size: number;
  mode: number;
  mtimeMs: number;
}

type Encoding = BufferEncoding | { encoding?: BufferEncoding | null };

const encodingOf = (given?: Encoding) => (typeof given === "string" ? given : given?.encoding) ?? "utf8";
const absolute = (path: string) => posix.resolve("/", path);
const typeOf = ({ type }: Info) => ({ isFile: type === "file", isDirectory: type === "directory", isSymbolicLink: type === "symlink" });
const statOf = (info: Info): FsStat => ({ ...typeOf(info), mode: info.mode, size: info.size, mtime: new Date(info.mtimeMs) });

function contentOf(content: FileContent, given?: Encoding): Data {
  const encoding = encodingOf(given);
  return toData(typeof content === "string" && encoding !== "utf8" ? Buffer.from(content, encoding) : content);
}

const codes = {
  "No such file": "ENOENT", "File exists": "EEXIST", "not empty": "ENOTEMPTY", "Is a directory": "EISDIR", "Not a directory": "ENOTDIR",
  "Permission denied": "EACCES", "Read-only": "EROFS",
};

/** A relative path starts from the root. */
export class FileSystem {
  readonly #call: <T>(method: string, params: object) => Promise<T>;

  /** @internal */
  constructor(call: <T>(method: string, params: object) => Promise<T>) {
    this.#call = call;
  }

  async readFileBuffer(path: string): Promise<Uint8Array> {
    return toBuffer(await this.#call<Data>("readFile", { path: absolute(path) }));
  }

  async readFile(path: string, encoding?: Encoding): Promise<string> {
    return Buffer.from(await this.readFileBuffer(path)).toString(encodingOf(encoding));
  }

  async writeFile(path: string, content: FileContent, encoding?: Encoding): Promise<void> {
    await this.#call("writeFile", { path: absolute(path), data: contentOf(content, encoding) });
  }

  async appendFile(path: string, content: FileContent, encoding?: Encoding): Promise<void> {
    await this.#run(["bash", "-c", 'mkdir -p "${0%/*}/" && cat >>"$0"', absolute(path)], contentOf(content, encoding));
  }

  async stat(path: string): Promise<FsStat> {
    return statOf(await this.#call("stat", { path: absolute(path) }));
  }

  async lstat(path: string): Promise<FsStat> {
    return statOf(await this.#call("stat", { path: absolute(path), noFollow: true }));
  }

  async exists(path: string): Promise<boolean> {
    return this.stat(path).then(() => true, (error: unknown) => {
      if (error instanceof VbashError && ["ENOENT", "ENOTDIR"].includes(error.code)) return false;
      throw error;
    });
  }

  async readdirWithFileTypes(path: string) {
    return (await this.#call<Info[]>("readDir", { path: absolute(path) })).map((info) => ({ name: info.name, ...typeOf(info) }));
  }

  async readdir(path: string): Promise<string[]> {
    return (await this.readdirWithFileTypes(path)).map(({ name }) => name);
  }

  async mkdir(path: string, options?: { recursive?: boolean }): Promise<void> {
    await this.#run(["mkdir", options?.recursive ? "-p" : "--", absolute(path)]);
  }

  async rm(path: string, options?: { recursive?: boolean; force?: boolean }): Promise<void> {
    await this.#run(["rm", options?.recursive ? "-r" : "-d", options?.force ? "-f" : "--", absolute(path)]);
  }

  async cp(from: string, to: string, options?: { recursive?: boolean }): Promise<void> {
    await this.#run(["cp", options?.recursive ? "-rT" : "-T", absolute(from), absolute(to)]);
  }

  async mv(from: string, to: string): Promise<void> {
    await this.#run(["mv", "-T", absolute(from), absolute(to)]);
  }

  async chmod(path: string, mode: number): Promise<void> {
    await this.#run(["chmod", mode.toString(8), absolute(path)]);
  }

  async symlink(target: string, path: string): Promise<void> {
    await this.#run(["ln", "-sT", "--", target, absolute(path)]);
  }

  readlink(path: string): Promise<string> {
    return this.#run(["readlink", "-vn", absolute(path)]);
  }

  realpath(path: string): Promise<string> {
    return this.#run(["readlink", "-evn", absolute(path)]);
  }

  resolvePath(base: string, path: string): string {
    return posix.resolve("/", base, path);
  }

  /** Lets one of the sandbox's own programs do the work. No shell reads the arguments. */
  async #run(argv: string[], stdin?: Data): Promise<string> {
    const result = await this.#call<{ stdout: Data; stderr: Data; exitCode: number }>("exec", { argv, stdin, cwd: "/" });
    if (result.exitCode === 0) return toBuffer(result.stdout).toString();
    const message = toBuffer(result.stderr).toString().trim();
    throw new VbashError(Object.entries(codes).find(([words]) => message.includes(words))?.[1] ?? "other", message);
  }
}
