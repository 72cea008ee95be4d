const { toArrayBuffer } = internal('buffer');

function digester(name, key) {
  const algorithm = name.toLowerCase().replace('-', '');
  const parts = [];
  host.digest(algorithm); // throws for one that is unknown
  return {
    update(data, encoding) {
      parts.push(Buffer.from(toArrayBuffer(data, encoding).slice(0)));
      return this;
    },
    digest(encoding) {
      const sum = Buffer.from(host.digest(algorithm, Buffer.concat(parts).buffer, key));
      return encoding ? sum.toString(encoding) : sum;
    },
  };
}

const randomBytes = (size) => Buffer.from(host.random(Math.max(size, 0)));

Object.assign(exports, {
  randomBytes,
  createHash: (algorithm) => digester(algorithm),
  createHmac: (algorithm, key) => digester(algorithm, toArrayBuffer(key)),
  timingSafeEqual: (a, b) => a.length === b.length && a.reduce((differ, byte, i) => differ | (byte ^ b[i]), 0) === 0,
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
