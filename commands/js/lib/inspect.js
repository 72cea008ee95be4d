// Shows values as console.log does under node.
const custom = Symbol.for('nodejs.util.inspect.custom');
const escapes = { '\n': '\\n', '\t': '\\t', '\r': '\\r', '\b': '\\b', '\f': '\\f', '\\': '\\\\' };

function quote(text) {
  const mark = ["'", '"', '`'].find((c) => !text.includes(c)) ?? "'";
  const escape = (c) => escapes[c] ?? `\\x${c.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return mark + text.replace(/[\0-\x1f\x7f-\x9f\\]/g, escape).replaceAll(mark, `\\${mark}`) + mark;
}

const plural = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
const isList = (value) => Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));

function className(value) {
  if (/Generator$| Iterator$/.test(value[Symbol.toStringTag])) return 'Object';
  for (let object = Object.getPrototypeOf(value); object; object = Object.getPrototypeOf(object)) {
    if (Object.hasOwn(object, 'constructor') && object.constructor?.name) return object.constructor.name;
  }
  return null;
}

function errorText(error) {
  const name = error.name === 'Error' ? className(error) ?? 'Error' : error.name;
  const frames = String(error.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line));
  const head = error.message ? `${name}: ${error.message}` : String(name);
  return frames.length ? [head, ...frames.slice(0, 10)].join('\n') : `[${head}]`;
}

function functionText(f) {
  const name = f.name ? ` ${f.name}` : ' (anonymous)';
  if (!/^class\b/.test(Function.prototype.toString.call(f))) return `[${className(f) ?? 'Function'}${f.name ? ':' : ''}${name}]`;
  const parent = Object.getPrototypeOf(f).name;
  return `[class${name}${parent ? ` extends ${parent}` : ''}]`;
}

// inColumns lays a long list of short items out in a block that is roughly square.
function inColumns(items, indent, width, rightAligned) {
  const sizes = items.map((item) => item.length + 2);
  const widest = Math.max(...sizes);
  const total = sizes.reduce((a, b) => a + b);
  if (widest * 3 + indent >= width || (total / widest <= 5 && widest > 8)) return items;
  const cell = Math.max(widest - 3 - Math.sqrt(widest - total / items.length), 1);
  const count = Math.min(Math.round(Math.sqrt(2.5 * cell * items.length) / cell), Math.floor((width - indent) / widest), 12);
  if (count <= 1) return items;
  const widths = Array.from({ length: count }, (_, column) => Math.max(...sizes.filter((_, i) => i % count === column)));
  return Array.from({ length: Math.ceil(items.length / count) }, (_, row) =>
    items.slice(row * count, (row + 1) * count)
      .map((item, i) => (rightAligned ? item.padStart(widths[i] - 2) + ', ' : `${item}, `.padEnd(widths[i])))
      .join('').replace(/, +$/, ''));
}

class Printer {
  open = [];
  circular = [];
  lastLevel = 0; // of the object that was opened last

  constructor({ depth = 2, maxArrayLength = 100, breakLength = 80, compact = 3, sorted = false }) {
    Object.assign(this, { depth: depth ?? Infinity, most: maxArrayLength ?? Infinity, width: breakLength, compact, sorted });
  }

  show(value, level) {
    if (typeof value === 'string') {
      const wraps = value.length > 16 && value.length > this.width - 2 * level - 4;
      return (wraps ? value.split(/(?<=\n)/) : [value]).map(quote).join(` +\n${'  '.repeat(level + 1)}`);
    }
    if (typeof value === 'bigint') return `${value}n`;
    if (Object(value) !== value) return Object.is(value, -0) ? '-0' : String(value);
    if (typeof value[custom] === 'function' && typeof value !== 'function') {
      const shown = value[custom](this.depth - level, {}, inspect);
      if (shown !== value) return typeof shown === 'string' ? shown.replaceAll('\n', `\n${'  '.repeat(level)}`) : this.show(shown, level);
    }
    if (/^(Map|Set) Iterator$/.test(value[Symbol.toStringTag])) return this.showIterator(value, level);
    if (value instanceof ArrayBuffer) return `ArrayBuffer { [Uint8Contents]: <${Buffer.from(value)[custom]().slice(8)}, byteLength: ${value.byteLength} }`;
    if (!this.open.includes(value)) return this.showObject(value, level);
    if (!this.circular.includes(value)) this.circular.push(value);
    return `[Circular *${this.circular.indexOf(value) + 1}]`;
  }

  // An iterator cannot be looked into, so it is read, and then made to give the same again.
  showIterator(iterator, level) {
    const items = [...iterator];
    const again = items.values();
    Object.defineProperty(iterator, 'next', { value: () => again.next(), configurable: true });
    const pairs = items.length && items.every((item) => Array.isArray(item) && item.length === 2);
    const label = `[${iterator[Symbol.toStringTag].replace('Iterator', pairs ? 'Entries' : '$&')}]`;
    return `${label} {${this.show(items, level).slice(1, -1) || '  '}}`;
  }

  // label is what stands before the braces, and whether it can stand without them.
  label(value, name, level) {
    if (typeof value === 'function') return [functionText(value), true];
    if (value instanceof Error) return [errorText(value).replaceAll('\n', `\n${'  '.repeat(level)}`), true];
    if (value instanceof RegExp) return [String(value), true];
    if (value instanceof internal.EngineDate) return [Number.isNaN(value.getTime()) ? 'Invalid Date' : value.toISOString(), true];
    if ([Number, String, Boolean].some((kind) => value instanceof kind)) return [`[${name}: ${this.show(value.valueOf(), 0)}]`, true];
    if (isList(value)) return [name === 'Array' ? '' : `${name}(${value.length})`];
    if (value instanceof Map || value instanceof Set) return [`${name}(${value.size})`];
    const tag = value[Symbol.toStringTag];
    if (name === null) return [`[${tag ?? 'Object'}: null prototype]`];
    return [tag && tag !== name ? `${name} [${tag}]` : name === 'Object' ? '' : name];
  }

  showObject(value, level) {
    const name = className(value);
    let [label, alone] = this.label(value, name, level);
    const [left, right] = isList(value) ? '[]' : '{}';
    const keys = this.keys(value);
    const opaque = value instanceof Promise ? this.state(value, level + 1) : value instanceof WeakMap || value instanceof WeakSet ? '<items unknown>' : '';
    const size = isList(value) ? value.length : value instanceof Map || value instanceof Set ? value.size : 0;
    if (!keys.length && !size && !opaque) return alone ? label : `${label} ${left}${right}`.trimStart();
    if (level > this.depth) return `[${name ?? 'Object: null prototype'}]`;

    this.open.push(value);
    this.lastLevel = level;
    let items = opaque ? [opaque] : size ? this.members(value, level + 1) : [];
    const more = items.more ? [`... ${plural(items.more, 'more item')}`] : [];
    const properties = keys.map((key) => this.property(value, key, level + 1));
    if (this.sorted) properties.sort();
    this.open.pop();

    if (this.circular.includes(value)) label = `<ref *${this.circular.indexOf(value) + 1}> ${label}`.trim();
    const start = `${label} ${left}`.trimStart();
    const count = items.length;
    if (isList(value) && count + more.length > 6 && this.compact && !items.some((item) => item.includes('\n'))) {
      items = inColumns(items, 2 * level, this.width, items.every((_, i) => /number|bigint/.test(typeof value[i])));
    }
    const lines = [...items, ...more, ...properties];
    const shallow = this.lastLevel - level < (this.compact === true ? Infinity : this.compact);
    const length = lines.reduce((sum, line) => sum + line.length + 2, start.length + 2 * level + 10);
    if (items.length === count && shallow && length <= this.width && ![label, ...lines].some((line) => line.includes('\n'))) {
      return `${start} ${lines.join(', ')} ${right}`;
    }
    const newline = `\n${'  '.repeat(level)}`;
    return `${start}${newline}  ${lines.join(`,${newline}  `)}${newline}${right}`;
  }

  state(promise, level) {
    const state = host.promiseState(promise);
    return state ? `${state === 2 ? '<rejected> ' : ''}${this.show(host.promiseResult(promise), level)}` : '<pending>';
  }

  keys(value) {
    if (ArrayBuffer.isView(value) || value instanceof String) return [];
    let keys = Reflect.ownKeys(value).filter((key) => Object.prototype.propertyIsEnumerable.call(value, key));
    if (Array.isArray(value)) keys = keys.filter((key) => typeof key !== 'string' || !/^(0|[1-9]\d*)$/.test(key));
    if (value instanceof Error) {
      keys = keys.filter((key) => !['name', 'message', 'stack'].includes(key));
      keys.push(...['cause', 'errors'].filter((key) => Object.hasOwn(value, key) && !keys.includes(key)));
    }
    return keys;
  }

  members(value, level) {
    const items = [];
    if (!isList(value)) {
      for (const item of value) {
        if (items.length === this.most) break;
        items.push(value instanceof Map ? item.map((side) => this.show(side, level)).join(' => ') : this.show(item, level));
      }
      return Object.assign(items, { more: value.size - items.length });
    }
    let i = 0;
    while (i < value.length && items.length < this.most) {
      const from = i;
      while (i < value.length && !(i in value)) i++;
      items.push(i > from ? `<${plural(i - from, 'empty item')}>` : this.show(value[i++], level));
    }
    return Object.assign(items, { more: value.length - i });
  }

  property(object, key, level) {
    const { get, set, value, enumerable } = Object.getOwnPropertyDescriptor(object, key);
    const name = typeof key === 'symbol' || !enumerable ? `[${String(key)}]` : /^[a-zA-Z_]\w*$/.test(key) ? key : quote(key);
    return `${name}: ${get || set ? `[${[get && 'Getter', set && 'Setter'].filter(Boolean).join('/')}]` : this.show(value, level)}`;
  }
}

function inspect(value, options, depth) {
  return new Printer(Object(options) === options ? options : { depth }).show(value, 0);
}
inspect.custom = custom;

const plain = (value) => (typeof value === 'string' ? value : inspect(value));
const hasOwnText = (value) => Object(value) !== value || /^(?!.*\[native code\])/s.test(String(value.toString ?? '[native code]'));
const directives = {
  s: (value) => (typeof value === 'string' || typeof value === 'function' || (Object(value) === value && hasOwnText(value)) ? String(value) : inspect(value, { depth: 0 })),
  d: (value) => inspect(typeof value === 'bigint' ? value : Number(value)),
  i: (value) => inspect(typeof value === 'bigint' ? value : parseInt(value)),
  f: (value) => inspect(parseFloat(value)),
  j: (value) => JSON.stringify(value),
  o: (value) => inspect(value, { depth: 4 }),
  O: (value) => inspect(value),
  c: () => '',
};

function format(...args) {
  if (typeof args[0] === 'string' && args.length > 1) {
    const rest = args.slice(1);
    const text = args[0].replace(/%([sdifjoOc%])/g, (whole, c) => (c === '%' ? c : rest.length ? directives[c](rest.shift()) : whole));
    args = [text, ...rest];
  }
  return args.map(plain).join(' ');
}

Object.assign(exports, { inspect, format });
