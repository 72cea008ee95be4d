const { inspect, format } = internal('inspect');
const custom = Symbol.for('nodejs.util.promisify.custom');

function promisify(start) {
  if (start === setTimeout) return internal('timers').promises.setTimeout;
  return start[custom] ?? function (...args) {
    return new Promise((resolve, reject) => start.call(this, ...args, (error, value) => (error ? reject(error) : resolve(value))));
  };
}
promisify.custom = custom;

// equal compares deeply. open holds the pairs being compared, so that cycles end.
function equal(a, b, strict, open = []) {
  if (Object(a) !== a || Object(b) !== b) return Object.is(a, b) || (!strict && Object(a) !== a && Object(b) !== b && a == b);
  if (a === b || open.some(([x, y]) => x === a && y === b)) return true;
  const tag = (value) => Object.prototype.toString.call(value);
  if (typeof a === 'function' || tag(a) !== tag(b) || (strict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b))) return false;
  const same = (x, y) => equal(x, y, strict, [...open, [a, b]]);
  if ([Date, Number, String, Boolean].some((kind) => a instanceof kind) && !Object.is(a.valueOf(), b.valueOf())) return false;
  if ((a instanceof RegExp || a instanceof Error || a instanceof URL) && String(a) !== String(b)) return false;
  if (a instanceof ArrayBuffer) return same(new Uint8Array(a), new Uint8Array(b));
  if (a instanceof Set || a instanceof Map) {
    const rest = [...b];
    const take = (item) => {
      const at = rest.findIndex((other) => same(item, other));
      return at >= 0 && rest.splice(at, 1);
    };
    if (a.size !== b.size || ![...a].every(take)) return false;
  }
  const keys = Object.keys(a);
  return (!Array.isArray(a) || a.length === b.length) && keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && same(a[key], b[key]));
}

const is = (...tags) => (value) => Object(value) === value && tags.includes(Object.prototype.toString.call(value).slice(8, -1));
const types = {
  isAsyncFunction: is('AsyncFunction', 'AsyncGeneratorFunction'),
  isGeneratorFunction: is('GeneratorFunction', 'AsyncGeneratorFunction'),
  isNativeError: is('Error'),
  isTypedArray: (value) => ArrayBuffer.isView(value) && !(value instanceof DataView),
  ...Object.fromEntries(['ArrayBuffer', 'Date', 'Map', 'Promise', 'RegExp', 'Set', 'Uint8Array', 'WeakMap', 'WeakSet'].map((tag) => [`is${tag}`, is(tag)])),
};

function parseEnv(text) {
  const entries = text.matchAll(/^\s*(?:export\s+)?([\w.-]+)\s*=[ \t]*(?:(["'`])([^]*?)\2|([^#\r\n]*))/gm);
  const valueOf = ([, , mark, quoted, bare]) => (mark === '"' ? quoted.replaceAll('\\n', '\n') : quoted ?? bare.trim());
  return Object.fromEntries(entries.map((entry) => [entry[1], valueOf(entry)]));
}

function loadEnvFile(file) {
  for (const [name, value] of Object.entries(parseEnv(internal('fs').readFileSync(file, 'utf8')))) process.env[name] ??= value;
}

function deprecate(f, message) {
  let warned = false;
  return function deprecated(...args) {
    if (!warned) process.emitWarning(message, 'DeprecationWarning');
    warned = true;
    return f.apply(this, args);
  };
}

const callbackify = (start) => function withCallback(...args) {
  const callback = args.pop();
  start.apply(this, args).then((value) => process.nextTick(callback, null, value), (error) => process.nextTick(callback, error));
};

const debuglog = (section) => (...args) => {
  if (process.env.NODE_DEBUG?.toLowerCase().split(',').includes(section.toLowerCase())) console.error(`${section.toUpperCase()} ${process.pid}:`, format(...args));
};

Object.assign(exports, {
  inspect, format, promisify, callbackify, deprecate, debuglog, parseEnv, types, TextEncoder, TextDecoder,
  parseArgs: (config) => internal('parseargs')(config),
  styleText: (_, text) => text, // no stream is a terminal
  stripVTControlCharacters: (text) => text.replace(/\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07]*\x07)/g, ''),
  isDeepStrictEqual: (a, b) => equal(a, b, true),
  inherits: (child, parent) => void Object.setPrototypeOf(child.prototype, parent.prototype),
});
for (const value of [equal, loadEnvFile]) Object.defineProperty(exports, value.name, { value });
