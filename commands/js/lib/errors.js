// Gives errors the stacks of Node, and V8's words for the faults that scripts most often report.
const wordings = [
  [/^cannot read property '(.*)' of (\w+)$/s, "Cannot read properties of $2 (reading '$1')"],
  [/^cannot set property '(.*)' of (\w+)$/s, "Cannot set properties of $2 (setting '$1')"],
  [/^(\S+) is not initialized$/, "Cannot access '$1' before initialization"],
  [/^circular reference$/, 'Converting circular structure to JSON'],
  [/^invalid array length$/, 'Invalid array length'],
  [/^cannot convert BigInt to number$/, 'Cannot mix BigInt and other types, use explicit conversions'],
  [/^Date value is NaN$/, 'Invalid time value'],
  [/^empty array$/, 'Reduce of empty array with no initial value'],
  [/^invalid repeat count$/, 'Invalid count value'],
  [/^expecting hex digit$|^malformed UTF-8$/, 'URI malformed'],
  [/^BigInt are forbidden in JSON.stringify$/, 'Do not know how to serialize a BigInt'],
];

function frame(site) {
  const [file, line, name] = [site.getFileName(), site.getLineNumber(), site.getFunctionName()];
  const column = Math.max(site.getColumnNumber() - (line === 1 ? internal.wrappers.get(file) ?? 0 : 0), 1);
  return name ? `\n    at ${name} (${file}:${line}:${column})` : `\n    at ${file}:${line}:${column}`;
}

// The frames of our own library would only distract.
exports.stackOf = (error, sites) => {
  // The engine refuses 2 GiB by itself, and a program must not be able to catch the limit that way.
  if (error instanceof InternalError && error.message === 'out of memory') host.needRoom(2 ** 31 - 1);
  const wording = [TypeError, RangeError, ReferenceError, URIError].some((kind) => error instanceof kind) &&
    wordings.find(([pattern]) => pattern.test(error.message));
  if (wording) error.message = error.message.replace(...wording);
  const own = sites.filter((site) => !site.isNative() && !site.getFileName()?.startsWith('node:'));
  const name = error.name === 'Error' ? error.constructor?.name || 'Error' : error.name; // a subclass often sets its name later
  return Error.prototype.toString.call({ name, message: error.message }) + own.map(frame).join('');
};

// V8 quotes the JSON around a token that it did not expect.
function unexpectedInJSON(text, { message, stack }) {
  const [, line, column] = /<input>:(\d+):(\d+)/.exec(stack) ?? [];
  const near = text.split('\n').slice(0, line - 1).reduce((sum, before) => sum + before.length + 1, column - 1);
  const at = Math.max(text.indexOf(message.slice(message.indexOf("'") + 1, -1), near), 0);
  const [start, end] = text.length <= 20 ? [0, 20] : [Math.max(at - 10, 0), at + 10];
  const quoted = `${start ? '...' : ''}"${text.slice(start, end)}"${end < text.length ? '...' : ''} is not valid JSON`;
  return new SyntaxError(['undefined', 'NaN', '[object Object]'].includes(text) ? quoted : `Unexpected token '${text[at]}', ${quoted}`);
}

const parseJSON = JSON.parse;
JSON.parse = function parse(text, reviver) {
  try {
    return parseJSON(text, reviver);
  } catch (error) {
    throw error instanceof SyntaxError && error.message.startsWith('unexpected token') ? unexpectedInJSON(String(text), error) : error;
  }
};
