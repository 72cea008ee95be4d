export { Bash, type Change, Checkpoint, type ExecOptions, type ExecResult, type ExecResult as BashExecResult, Shell, type Target, type ToolResult } from "./bash.js";
export {
  type ByteString, bytesOutput, type Command, type CommandContext, type CommandResult, type CustomCommand, decodeBytesToUtf8, defineCommand,
  encodeUtf8ToBytes, latin1FromBytes, textOutput,
} from "./commands.js";
export { type Objection, VbashError } from "./connection.js";
export type { FileSystem, FsStat } from "./fs.js";
export type { BashOptions, ExecutionLimits, FileContent, InitialFiles, LazyFileProvider, Limits, Mount } from "./options.js";
