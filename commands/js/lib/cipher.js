// AES in the modes CBC, CTR and GCM. The host works on whole messages, so update gives
// nothing, and final gives all. CTR is the exception, since scripts often skip its final.
const { toArrayBuffer } = internal('buffer');
const blockSize = 16;

class Cipher {
  #mode; #encrypts; #key; #iv; #additional; #tag; #encoding;
  #parts = [];
  #pads = true;

  constructor(encrypts, algorithm, key, iv) {
    const [, bits, mode] = /^aes-(128|192|256)-(cbc|ctr|gcm)$/i.exec(algorithm) ?? [];
    if (!mode) throw internal.error('ERR_CRYPTO_UNKNOWN_CIPHER', `The cipher '${algorithm}' is not supported in this sandbox`);
    [this.#mode, this.#encrypts, this.#key, this.#iv] = [mode.toLowerCase(), encrypts, toArrayBuffer(key), toArrayBuffer(iv)];
    if (this.#key.byteLength * 8 !== Number(bits)) throw internal.error('ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length', RangeError);
    if (this.#mode !== 'gcm' && this.#iv.byteLength !== blockSize) throw internal.error('ERR_CRYPTO_INVALID_IV', 'Invalid initialization vector', TypeError);
  }

  setAAD(data) { return (this.#additional = toArrayBuffer(data)) && this; }
  setAuthTag(tag) { return (this.#tag = Buffer.from(tag)) && this; }
  getAuthTag() { return this.#tag; }

  setAutoPadding(pads = true) {
    this.#pads = pads;
    return this;
  }

  update(data, from, to) {
    const before = this.#length();
    this.#parts.push(Buffer.from(data, from));
    this.#encoding = to;
    const output = this.#mode === 'ctr' ? this.#run(this.#parts).subarray(before) : Buffer.alloc(0);
    return to ? output.toString(to) : output;
  }

  #length() { return this.#parts.reduce((sum, part) => sum + part.length, 0); }
  #run(parts) { return Buffer.from(host.cipher(this.#mode, this.#encrypts, this.#key, this.#iv, Buffer.concat(parts).buffer, this.#additional)); }

  final(to = this.#encoding) {
    const output = { cbc: () => this.#finalBlocks(), gcm: () => this.#finalSealed(), ctr: () => Buffer.alloc(0) }[this.#mode]();
    return to ? output.toString(to) : output;
  }

  #finalSealed() {
    if (!this.#encrypts) return this.#run([...this.#parts, this.#tag ?? Buffer.alloc(0)]);
    const sealed = this.#run(this.#parts);
    this.#tag = sealed.subarray(-blockSize);
    return sealed.subarray(0, -blockSize);
  }

  #finalBlocks() {
    if (!this.#pads) return this.#run(this.#parts);
    const missing = blockSize - (this.#length() % blockSize);
    if (this.#encrypts) return this.#run([...this.#parts, Buffer.alloc(missing, missing)]);
    const padded = this.#run(this.#parts);
    const count = padded.at(-1);
    if (!count || count > blockSize || padded.subarray(-count).some((byte) => byte !== count)) {
      throw internal.error('ERR_OSSL_BAD_DECRYPT', 'error:1C800064:Provider routines::bad decrypt');
    }
    return padded.subarray(0, -count);
  }
}

exports.Cipher = Cipher;
