/** Tools for the Vercel AI SDK. Only this module needs the package "ai". */
import { jsonSchema, type Tool, tool } from "ai";
import type { Target, ToolResult } from "./bash.js";

/** Returns bash, read_file, edit_file and write_file, for the `tools` of `generateText` or an agent. */
export async function createTools(target: Target): Promise<Record<string, Tool<unknown, ToolResult>>> {
  const tools = (await target.tools()).map(({ name, description, inputSchema }) => [name, tool<unknown, ToolResult>({
    description,
    inputSchema: jsonSchema(inputSchema),
    execute: (input, { abortSignal }) => target.callTool(name, input, abortSignal),
    toModelOutput: ({ output: { text, isError, image } }) => image
      ? { type: "content", value: [{ type: "image-data", data: image.base64, mediaType: image.mediaType }] }
      : { type: isError ? "error-text" : "text", value: text },
  })] as const);
  return Object.fromEntries(tools);
}
