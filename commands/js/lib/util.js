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

Object.assign(exports, {
  inspect, format, promisify, TextEncoder, TextDecoder,
  isDeepStrictEqual: (a, b) => equal(a, b, true),
  inherits: (child, parent) => void Object.setPrototypeOf(child.prototype, parent.prototype),
});
Object.defineProperty(exports, 'equal', { value: equal });
