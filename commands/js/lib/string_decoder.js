// Turns bytes into text piece by piece, and holds back a character that is not whole yet.
const { encodingOf, unfinished } = internal('buffer');

exports.StringDecoder = class StringDecoder {
  #held = Buffer.alloc(0);

  constructor(encoding) { this.encoding = encodingOf(encoding); }

  write(chunk) {
    if (typeof chunk === 'string') return chunk;
    const all = this.#held.length ? Buffer.concat([this.#held, chunk]) : Buffer.from(chunk);
    const halfOfPair = all.length % 2 === 0 && (all.at(-1) & 0xfc) === 0xd8;
    const kept = { utf8: unfinished(all), utf16le: halfOfPair ? 2 : all.length % 2, base64: all.length % 3, base64url: all.length % 3 };
    const end = all.length - (kept[this.encoding] ?? 0);
    this.#held = all.subarray(end);
    return all.toString(this.encoding, 0, end);
  }

  end(chunk = '') {
    const text = this.write(chunk) + this.#held.toString(this.encoding);
    this.#held = Buffer.alloc(0);
    return text;
  }
};
