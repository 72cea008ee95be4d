function clone(value, seen) {
  if (typeof value === 'function' || typeof value === 'symbol') {
    throw Object.assign(new Error(`${String(value)} could not be cloned.`), { name: 'DataCloneError' });
  }
  if (Object(value) !== value) return value;
  if (seen.has(value)) return seen.get(value);
  const keep = (copy) => seen.set(value, copy).get(value);
  if (value instanceof internal.EngineDate || value instanceof RegExp) return keep(new value.constructor(value));
  if (value instanceof ArrayBuffer) return keep(value.slice(0));
  if (ArrayBuffer.isView(value)) return keep(new globalThis[value[Symbol.toStringTag]](value));
  if (value instanceof Error) return keep(Object.defineProperty(new value.constructor(value.message), 'stack', { value: value.stack }));
  const copy = keep(value instanceof Map ? new Map() : value instanceof Set ? new Set() : Array.isArray(value) ? new Array(value.length) : {});
  if (copy instanceof Map) value.forEach((item, key) => copy.set(clone(key, seen), clone(item, seen)));
  else if (copy instanceof Set) value.forEach((item) => copy.add(clone(item, seen)));
  else for (const key of Object.keys(value)) copy[key] = clone(value[key], seen);
  return copy;
}

exports.structuredClone = (value) => clone(value, new Map());
