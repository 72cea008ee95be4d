// Compression. A stream gathers all its input, and works when that ends.
const { toArrayBuffer } = internal('buffer');

const compressor = (format) => (data, { level = -1 } = {}) => Buffer.from(host.compress(format, toArrayBuffer(data), level));

const expander = (format) => (data) => {
  const bytes = toArrayBuffer(data);
  try {
    return Buffer.from(host.expand(format ?? (new Uint8Array(bytes)[0] === 0x1f ? 'gzip' : 'zlib'), bytes));
  } catch ({ message }) {
    if (/EOF/.test(message)) throw Object.assign(internal.error('Z_BUF_ERROR', 'unexpected end of file'), { errno: -5 });
    const known = { header: 'incorrect header check', checksum: 'incorrect data check' }[message.split(' ').at(-1)];
    throw Object.assign(internal.error('Z_DATA_ERROR', known ?? message), { errno: -3 });
  }
};

function streamOf(convert, options) {
  const chunks = [];
  return new (internal('stream').Transform)({
    transform(chunk, _, done) {
      chunks.push(chunk);
      done();
    },
    flush: (done) => internal.callBack(done, () => convert(Buffer.concat(chunks), options)),
  });
}

for (const [name, convert] of Object.entries({
  gzip: compressor('gzip'), deflate: compressor('zlib'), deflateRaw: compressor('raw'),
  gunzip: expander('gzip'), inflate: expander('zlib'), inflateRaw: expander('raw'), unzip: expander(),
})) {
  exports[`${name}Sync`] = convert;
  exports[name] = (...args) => internal.callBack(args.pop(), () => convert(...args));
  exports[`create${name[0].toUpperCase()}${name.slice(1)}`] = (options) => streamOf(convert, options);
}

exports.constants = { Z_NO_COMPRESSION: 0, Z_BEST_SPEED: 1, Z_BEST_COMPRESSION: 9, Z_DEFAULT_COMPRESSION: -1 };

exports.crc32 = (data, start = 0) => {
  let sum = ~start;
  for (const byte of Buffer.from(data)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
};
