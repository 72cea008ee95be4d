/** Commands that run in this program, in just-bash's form. */
import { isUtf8 } from "node:buffer";
import type { ExecOptions, ExecResult } from "./bash.js";
import { type Data, toData } from "./connection.js";
import type { FileSystem } from "./fs.js";

/** Bytes, one a character, as in just-bash. `decodeBytesToUtf8` makes text of them. */
export type ByteString = string;

export interface CommandContext {
  cwd: string;
  /** The exported variables. */
  env: Map<string, string>;
  /** If a command never looks at it, the input is left for the next one. */
  readonly stdin: ByteString;
  fs: FileSystem;
  /** Runs a script in the same sandbox, with this command's folder and variables. */
  exec(script: string, options?: ExecOptions): Promise<ExecResult>;
  /** Aborts when the script is stopped. */
  signal: AbortSignal;
}

export interface CommandResult {
  stdout: string;
  stderr: string;
  exitCode: number;
  stdoutKind?: "text" | "bytes";
  stdoutEncoding?: "binary";
}

export interface Command {
  name: string;
  execute(args: string[], ctx: CommandContext): Promise<CommandResult> | CommandResult;
}

export type CustomCommand = Command | { name: string; load(): Promise<Command> };

export function defineCommand(name: string, execute: Command["execute"]): Command {
  return { name, execute };
}

export const decodeBytesToUtf8 = (bytes: ByteString): string => textOf(Buffer.from(bytes, "latin1"));
export const encodeUtf8ToBytes = (text: string): ByteString => Buffer.from(text).toString("latin1");
export const latin1FromBytes = (bytes: ByteString): string => bytes;
export const textOutput = (stdout: string) => ({ stdout, stdoutKind: "text" }) as const;
export const bytesOutput = (stdout: ByteString) => ({ stdout, stdoutKind: "bytes" }) as const;

/** Decodes as just-bash does: what is not UTF-8 is given a character a byte. */
export function textOf(bytes: Buffer): string {
  return bytes.toString(isUtf8(bytes) ? "utf8" : "latin1");
}

/** Returns a command's output. Unless it says what that is, input that it passed on stays intact. */
export function outputOf({ stdout = "", stdoutKind, stdoutEncoding }: Partial<CommandResult>): Data {
  if (stdoutKind === "bytes" || stdoutEncoding === "binary") return toData(Buffer.from(stdout, "latin1"));
  if (stdoutKind === "text" || /[\u0100-\uffff]/.test(stdout)) return stdout;
  return decodeBytesToUtf8(stdout);
}
