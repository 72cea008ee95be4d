const { toArrayBuffer } = internal('buffer');

const canonical = (algorithm) => String(algorithm).toLowerCase().replace('-', '');
const encoded = (data, encoding) => (encoding && encoding !== 'buffer' ? Buffer.from(data).toString(encoding) : Buffer.from(data));

class Hash {
  #algorithm; #key; #parts;

  constructor(algorithm, key, parts = []) {
    [this.#algorithm, this.#key, this.#parts] = [canonical(algorithm), key, parts];
    host.digest(this.#algorithm); // throws for one that is unknown
  }

  update(data, encoding) {
    this.#parts.push(Buffer.from(toArrayBuffer(data, encoding).slice(0)));
    return this;
  }

  copy() { return new Hash(this.#algorithm, this.#key, [...this.#parts]); }
  digest(encoding) { return encoded(host.digest(this.#algorithm, Buffer.concat(this.#parts).buffer, this.#key), encoding); }
}

// A hash is a stream too, but the module for that is loaded only if it is used as one.
const streams = new WeakMap();
for (const method of ['on', 'once', 'emit', 'write', 'end', 'read', 'pipe', 'setEncoding']) {
  Hash.prototype[method] = function forward(...args) {
    if (!streams.has(this)) {
      const transform = (chunk, _, done) => done(null, void this.update(chunk));
      streams.set(this, new (internal('stream').Transform)({ transform, flush: (done) => done(null, this.digest()) }));
    }
    const result = streams.get(this)[method](...args);
    return result === streams.get(this) ? this : result;
  };
}

for (const state of ['writableFinished', 'readableEnded']) Object.defineProperty(Hash.prototype, state, { get() { return streams.get(this)?.[state]; } });

function scryptSync(password, salt, length, options = {}) {
  const { cost = options.N ?? 16384, blockSize = options.r ?? 8, parallelization = options.p ?? 1 } = options;
  return Buffer.from(host.scrypt(toArrayBuffer(password), toArrayBuffer(salt), cost, blockSize, parallelization, length));
}

function pbkdf2Sync(password, salt, iterations, length, algorithm) {
  if (!(iterations >= 1)) throw internal.error('ERR_OUT_OF_RANGE', 'The value of "iterations" is out of range', RangeError);
  return Buffer.from(host.pbkdf2(canonical(algorithm), toArrayBuffer(password), toArrayBuffer(salt), iterations, length));
}

function timingSafeEqual(a, b) {
  if (a.length !== b.length) throw internal.error('ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', 'Input buffers must have the same byte length', RangeError);
  return a.reduce((differ, byte, i) => differ | (byte ^ b[i]), 0) === 0;
}

const randomBytes = (size) => Buffer.from(host.random(Math.max(size, 0)));

Object.assign(exports, {
  pbkdf2Sync,
  scryptSync,
  scrypt: (...args) => internal.callBack(args.pop(), () => scryptSync(...args)),
  timingSafeEqual,
  webcrypto: exports,
  subtle: { digest: async (algorithm, data) => host.digest(canonical(algorithm.name ?? algorithm), toArrayBuffer(data)) },
  randomBytes: (size, callback) => (callback ? internal.callBack(callback, () => randomBytes(size)) : randomBytes(size)),
  randomFillSync: (view) => exports.getRandomValues(view),
  pbkdf2: (...args) => internal.callBack(args.pop(), () => pbkdf2Sync(...args)),
  getHashes: () => ['md5', 'sha1', 'sha224', 'sha256', 'sha3-256', 'sha3-512', 'sha384', 'sha512'],
  hash: (algorithm, data, encoding = 'hex') => new Hash(algorithm).update(data).digest(encoding),
  createHash: (algorithm) => new Hash(algorithm),
  createHmac: (algorithm, key) => new Hash(algorithm, toArrayBuffer(key)),
  createCipheriv: (...args) => new (internal('cipher').Cipher)(true, ...args),
  createDecipheriv: (...args) => new (internal('cipher').Cipher)(false, ...args),
  randomInt: (...range) => (range.length < 2 ? exports.randomInt(0, ...range) : range[0] + Math.floor(Math.random() * (range[1] - range[0]))),
  getRandomValues(view) {
    new Uint8Array(view.buffer, view.byteOffset, view.byteLength).set(randomBytes(view.byteLength));
    return view;
  },
  randomUUID() {
    const bytes = randomBytes(16);
    [bytes[6], bytes[8]] = [(bytes[6] & 15) | 0x40, (bytes[8] & 63) | 0x80];
    return bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  },
});
