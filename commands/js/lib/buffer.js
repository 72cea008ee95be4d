const aliases = { 'utf-8': 'utf8', binary: 'latin1', 'utf-16le': 'utf16le', ucs2: 'utf16le', 'ucs-2': 'utf16le' };
const encodings = ['utf8', 'hex', 'base64', 'base64url', 'latin1', 'ascii', 'utf16le'];
const canonical = (name) => aliases[String(name).toLowerCase()] ?? String(name).toLowerCase();

function encodingOf(name) {
  const encoding = typeof name === 'string' ? canonical(name) : 'utf8';
  if (!encodings.includes(encoding)) throw internal.error('ERR_UNKNOWN_ENCODING', `Unknown encoding: ${name}`, TypeError);
  return encoding;
}

function encode(text, name) {
  const encoding = encodingOf(name);
  const Units = { latin1: Uint8Array, ascii: Uint8Array, utf16le: Uint16Array }[encoding];
  return Units ? Units.from({ length: text.length }, (_, i) => text.charCodeAt(i)).buffer : host.encode(text, encoding);
}

// toArrayBuffer returns exactly the bytes of text or of a view, as the host takes them.
function toArrayBuffer(data, encoding) {
  if (typeof data === 'string') return encode(data, encoding);
  if (data instanceof ArrayBuffer) return data;
  if (!ArrayBuffer.isView(data)) {
    throw internal.error('ERR_INVALID_ARG_TYPE', `The "data" argument must be of type string or an instance of Buffer, TypedArray, or DataView. Received ${typeof data}`, TypeError);
  }
  return data.byteLength === data.buffer.byteLength ? data.buffer : data.buffer.slice(data.byteOffset, data.byteOffset + data.byteLength);
}

function decode(view, name) {
  const encoding = encodingOf(name);
  if (!['latin1', 'ascii', 'utf16le'].includes(encoding)) return host.decode(toArrayBuffer(view), encoding);
  const units = encoding === 'utf16le' ? new Uint16Array(toArrayBuffer(view), 0, view.length >> 1) : encoding === 'ascii' ? view.map((b) => b & 127) : view;
  let text = '';
  for (let i = 0; i < units.length; i += 8192) text += String.fromCharCode(...units.subarray(i, i + 8192));
  return text;
}

class Buffer extends Uint8Array {
  static from(source, ...rest) {
    if (typeof source === 'string') return new Buffer(encode(source, rest[0]));
    if (source instanceof ArrayBuffer) return new Buffer(source, ...rest);
    if (Object(source) !== source) throw internal.error('ERR_INVALID_ARG_TYPE', `The first argument must be a string, Buffer, ArrayBuffer or Array. Received ${typeof source}`, TypeError);
    return new Buffer(source.type === 'Buffer' ? source.data : source);
  }

  static alloc(size, fill, encoding) { return fill === undefined ? new Buffer(size) : new Buffer(size).fill(fill, encoding); }
  static allocUnsafe(size) { return new Buffer(size); }
  static isBuffer(value) { return value instanceof Buffer; }
  static isEncoding(name) { return encodings.includes(canonical(name)); }
  static byteLength(data, encoding) { return toArrayBuffer(data, encoding).byteLength; }
  static compare(a, b) { return Buffer.prototype.compare.call(a, b); }

  static concat(list, size = list.reduce((sum, part) => sum + part.length, 0)) {
    const all = new Buffer(size);
    list.reduce((at, part) => at + Buffer.prototype.copy.call(part, all, at), 0);
    return all;
  }

  toString(encoding, start, end) { return decode(this.subarray(start, end), encoding); }
  toJSON() { return { type: 'Buffer', data: [...this] }; }
  slice(start, end) { return this.subarray(start, end); }
  equals(other) { return this.compare(other) === 0; }
  includes(...args) { return this.indexOf(...args) >= 0; }
  indexOf(...args) { return this.#search('indexOf', ...args); }
  lastIndexOf(...args) { return this.#search('lastIndexOf', ...args); }

  #search(method, value, ...rest) {
    const encoding = typeof rest.at(-1) === 'string' ? rest.pop() : undefined;
    if (typeof value === 'number') return Uint8Array.prototype[method].call(this, value & 255, ...rest);
    return decode(this, 'latin1')[method](decode(Buffer.from(value, encoding), 'latin1'), rest[0] < 0 ? this.length + rest[0] : rest[0]);
  }

  compare(other) {
    const at = this.findIndex((byte, i) => byte !== other[i]);
    return Math.sign(at < 0 || at >= other.length ? this.length - other.length : this[at] - other[at]);
  }

  copy(to, at = 0, start = 0, end = this.length) {
    const part = this.subarray(start, end).subarray(0, Math.max(to.length - at, 0));
    to.set(part, Math.min(at, to.length));
    return part.length;
  }

  write(text, ...rest) {
    const data = Buffer.from(text, rest.find((arg) => typeof arg === 'string'));
    const [at, size] = rest.filter((arg) => typeof arg === 'number');
    return data.copy(this, at, 0, size);
  }

  fill(value, ...rest) {
    const range = rest.filter((arg) => typeof arg === 'number');
    if (typeof value === 'number') return super.fill(value, ...range);
    const pattern = Buffer.from(value, rest.find((arg) => typeof arg === 'string'));
    this.subarray(...range).forEach((_, i, part) => (part[i] = pattern[i % pattern.length]));
    return this;
  }

  [Symbol.for('nodejs.util.inspect.custom')]() {
    const more = this.length - 50;
    return `<Buffer ${this.toString('hex', 0, 50).replace(/..(?!$)/g, '$& ')}${more > 0 ? ` ... ${more} more byte${more > 1 ? 's' : ''}` : ''}>`;
  }
}

for (const [name, type] of Object.entries({
  Int8: 'Int8', UInt8: 'Uint8', Int16: 'Int16', UInt16: 'Uint16', Int32: 'Int32', UInt32: 'Uint32',
  BigInt64: 'BigInt64', BigUInt64: 'BigUint64', Float: 'Float32', Double: 'Float64',
})) {
  const size = Number(type.match(/\d+/)[0]) / 8;
  const view = (buffer) => new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
  for (const order of size === 1 ? [''] : ['LE', 'BE']) {
    const read = function (at = 0) { return view(this)[`get${type}`](at, order === 'LE'); };
    const write = function (value, at = 0) {
      view(this)[`set${type}`](at, value, order === 'LE');
      return at + size;
    };
    for (const spelling of [name, name.replace('UInt', 'Uint')]) {
      Object.assign(Buffer.prototype, { [`read${spelling}${order}`]: read, [`write${spelling}${order}`]: write });
    }
  }
}

for (const [name, signed] of [['Int', true], ['UInt', false], ['Uint', false]]) {
  for (const order of ['LE', 'BE']) {
    const inOrder = (bytes) => (order === 'LE' ? bytes.toReversed() : bytes);
    Buffer.prototype[`read${name}${order}`] = function read(at, size) {
      const value = BigInt(`0x0${Buffer.from(inOrder(this.subarray(at, at + size))).toString('hex')}`);
      return Number(signed ? BigInt.asIntN(8 * size, value) : value);
    };
    Buffer.prototype[`write${name}${order}`] = function write(value, at, size) {
      this.set(inOrder(Buffer.from(BigInt.asUintN(8 * size, BigInt(value)).toString(16).padStart(2 * size, '0'), 'hex')), at);
      return at + size;
    };
  }
}

for (const size of [2, 4, 8]) {
  Buffer.prototype[`swap${8 * size}`] = function swap() {
    for (let at = 0; at < this.length; at += size) this.subarray(at, at + size).reverse();
    return this;
  };
}

class Blob {
  #bytes;

  constructor(parts = [], { type = '' } = {}) {
    const bytesOf = (part) => (part instanceof Blob ? part.#bytes : new Buffer(toArrayBuffer(part)));
    this.#bytes = Buffer.concat(parts.map(bytesOf));
    Object.assign(this, { size: this.#bytes.length, type });
  }

  async arrayBuffer() { return this.#bytes.buffer.slice(0); }
  async text() { return this.#bytes.toString(); }
}

class TextEncoder {
  get encoding() { return 'utf-8'; }
  encode(text = '') { return new Uint8Array(encode(String(text))); }
}

// unfinished counts the bytes at the end that begin a UTF-8 character.
function unfinished(bytes) {
  for (let back = 1; back <= 3 && back <= bytes.length; back++) {
    const byte = bytes[bytes.length - back];
    if (byte >> 6 !== 2) return byte >= [0xc0, 0xe0, 0xf0][back - 1] ? back : 0;
  }
  return 0;
}

class TextDecoder {
  #held = new Buffer(0);
  #begun = false;

  constructor(encoding = 'utf-8', { fatal = false, ignoreBOM = false } = {}) {
    if (!['utf8', 'utf16le', 'latin1'].includes(canonical(encoding))) throw new RangeError(`The "${encoding}" encoding is not supported`);
    Object.assign(this, { encoding, fatal, ignoreBOM });
  }

  decode(data = new Buffer(0), { stream = false } = {}) {
    const all = Buffer.concat([this.#held, new Buffer(toArrayBuffer(data))]);
    const end = all.length - (stream ? { utf8: unfinished(all), utf16le: all.length % 2, latin1: 0 }[canonical(this.encoding)] : 0);
    const text = all.toString(this.encoding, 0, end);
    if (this.fatal && !Buffer.from(text, this.encoding).equals(all.subarray(0, end))) {
      throw internal.error('ERR_ENCODING_INVALID_ENCODED_DATA', `The encoded data was not valid for encoding ${this.encoding}`, TypeError);
    }
    const skipsMark = !this.#begun && !this.ignoreBOM;
    [this.#held, this.#begun] = [all.subarray(end), stream && (this.#begun || end > 0)];
    return skipsMark ? text.replace(/^\uFEFF/, '') : text;
  }
}

function recode(text, invalid, from, to) {
  if (invalid.test(text)) throw Object.assign(new Error('Invalid character'), { name: 'InvalidCharacterError' });
  return Buffer.from(String(text), from).toString(to);
}

Object.assign(exports, {
  Blob, Buffer, TextEncoder, TextDecoder,
  atob: (text) => recode(text, /[^A-Za-z0-9+/=\s]/, 'base64', 'latin1'),
  btoa: (text) => recode(text, /[^\0-\xff]/, 'latin1', 'base64'),
});
for (const value of [toArrayBuffer, encodingOf, unfinished]) Object.defineProperty(exports, value.name, { value });
