// Node's streams: readable, writable, and both at once.
const EventEmitter = internal('events');
const soon = (task) => void internal.ticks.push(task);
const isDone = Symbol('isDone'); // whether a stream has nothing left to do, and may close

// Old code inherits by Transform.call(this), which a class refuses. So `call` constructs the
// class around that object: Base returns it, and every subclass then sets its fields on it.
let adopted;
function Base() {
  const self = adopted ?? this;
  adopted = undefined;
  EventEmitter.call(self);
  return self;
}
Object.setPrototypeOf(Base, EventEmitter);
Base.prototype = EventEmitter.prototype;

class Stream extends Base {
  static call(self, ...args) {
    adopted = self;
    return new this(...args);
  }

  static apply(self, args = []) { return this.call(self, ...args); }

  destroyed = false;
  closed = false;
  errored = null;
  #emitsClose;

  constructor(options = {}) {
    super();
    for (const name of ['read', 'write', 'final', 'destroy', 'transform', 'flush']) {
      if (typeof options[name] === 'function') this[`_${name}`] = options[name];
    }
    this.#emitsClose = options.emitClose ?? true;
    options.signal?.addEventListener('abort', () => this.destroy(internal.aborted(options.signal)));
  }

  destroy(cause) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.errored = cause ?? null;
    this._destroy(this.errored, (error) => soon(() => {
      this.closed = true;
      if (error) this.emit('error', error);
      if (this.#emitsClose) this.emit('close');
    }));
    return this;
  }

  _destroy(error, done) { done(error); }
  [isDone]() { return true; }
}

const unimplemented = (name) => internal.error('ERR_METHOD_NOT_IMPLEMENTED', `The ${name}() method is not implemented`);
const roomFor = (objectMode, ...asked) => asked.find((size) => size !== undefined) ?? (objectMode ? 16 : 65536);

class Readable extends Stream {
  readableEnded = false;
  readableFlowing = null;
  readableLength = 0;
  #chunks = [];
  #decoder;
  #pipes = new Map();
  #asked = false; // _read has been called, and has not pushed yet
  #exhausted = false;
  #scheduled = false;

  constructor(options = {}) {
    super(options);
    this.readableObjectMode = Boolean(options.objectMode || options.readableObjectMode);
    this.readableHighWaterMark = roomFor(this.readableObjectMode, options.highWaterMark, options.readableHighWaterMark);
    if (options.encoding) this.setEncoding(options.encoding);
  }

  static from(source, options) {
    const items = typeof source === 'string' || source instanceof Uint8Array ? [source] : source;
    const iterator = (items[Symbol.asyncIterator] ?? items[Symbol.iterator]).call(items);
    async function read() {
      try {
        const { value, done } = await iterator.next();
        this.push(done ? null : await value);
      } catch (error) {
        this.destroy(error);
      }
    }
    const destroy = (error, done) => Promise.resolve(iterator.return?.()).then(() => done(error), done);
    return new Readable({ objectMode: true, highWaterMark: 1, ...options, read, destroy });
  }

  get readable() { return !this.destroyed && !this.readableEnded; }
  [isDone]() { return this.readableEnded; }
  _read() { throw unimplemented('_read'); }
  #size(chunk) { return this.readableObjectMode ? 1 : chunk.length; }

  setEncoding(encoding) {
    this.#decoder = new (internal('string_decoder').StringDecoder)(encoding);
    this.readableEncoding = this.#decoder.encoding;
    this.readableLength = 0;
    for (const chunk of this.#chunks.splice(0)) this.#keep(this.#decoder.write(chunk));
    return this;
  }

  #keep(chunk, method = 'push') {
    if (!this.#size(chunk)) return;
    this.#chunks[method](chunk);
    this.readableLength += this.#size(chunk);
  }

  push(chunk, encoding) {
    this.#asked = false;
    if (chunk === null) {
      this.#exhausted = true;
      const rest = this.#decoder?.end();
      if (rest) this.#keep(rest);
    } else if (this.#exhausted) {
      this.destroy(internal.error('ERR_STREAM_PUSH_AFTER_EOF', 'stream.push() after EOF'));
    } else if (this.readableObjectMode) {
      this.#keep(chunk);
    } else if (chunk !== undefined) {
      const bytes = chunk instanceof Buffer ? chunk : Buffer.from(internal('buffer').toArrayBuffer(chunk, encoding));
      this.#keep(this.#decoder ? this.#decoder.write(bytes) : bytes);
    }
    this.#schedule();
    return !this.#exhausted && this.readableLength < this.readableHighWaterMark;
  }

  unshift(chunk) {
    this.#keep(typeof chunk === 'string' && !this.#decoder && !this.readableObjectMode ? Buffer.from(chunk) : chunk, 'unshift');
    this.#schedule();
  }

  #ask() {
    if (this.#asked || this.#exhausted || this.destroyed) return;
    this.#asked = true;
    try {
      this._read(this.readableHighWaterMark);
    } catch (error) {
      this.destroy(error);
    }
  }

  read(size) {
    if (this.readableLength < Math.max(size ?? 0, this.readableHighWaterMark, 1)) this.#ask();
    const enough = size !== 0 && this.readableLength > 0 && (this.#exhausted || !(size > this.readableLength) || this.readableObjectMode);
    const chunk = enough && !this.destroyed ? this.#take(size) : null;
    if (this.#exhausted && !this.readableLength) this.#schedule();
    if (chunk !== null) this.emit('data', chunk);
    return chunk;
  }

  #take(size) {
    let chunk = this.#chunks.shift();
    if (!this.readableObjectMode && (size || !this.readableFlowing)) {
      const all = [chunk, ...this.#chunks.splice(0)];
      const whole = this.#decoder ? all.join('') : Buffer.concat(all);
      chunk = whole.slice(0, size);
      if (chunk.length < whole.length) this.#chunks.push(whole.slice(size));
    }
    this.readableLength -= this.#size(chunk);
    return chunk;
  }

  #schedule() {
    if (!this.#scheduled) soon(() => this.#deliver());
    this.#scheduled = true;
  }

  #deliver() {
    this.#scheduled = false;
    if (this.destroyed || this.readableEnded) return;
    if (this.listenerCount('readable')) {
      if (this.readableLength || this.#exhausted) this.emit('readable');
      else this.#ask();
    } else if (this.readableFlowing) {
      while (this.readableFlowing && this.read() !== null);
    }
    if (!this.#exhausted || this.readableLength || (this.readableFlowing === null && !this.listenerCount('readable'))) return;
    this.readableEnded = true;
    this.emit('end');
    if (this[isDone]()) this.destroy();
  }

  on(name, listener) {
    super.on(name, listener);
    if (name === 'data' && this.readableFlowing !== false) this.resume();
    if (name === 'readable') {
      this.readableFlowing = false;
      this.#schedule();
    }
    return this;
  }

  resume() {
    this.readableFlowing = true;
    this.#schedule();
    return this;
  }

  pause() {
    this.readableFlowing = false;
    return this;
  }

  isPaused() { return this.readableFlowing === false; }

  pipe(to, { end = true } = {}) {
    const listeners = {
      data: (chunk) => {
        if (to.write(chunk) !== false) return;
        this.pause();
        to.once('drain', () => this.resume());
      },
      end: () => end && !to.isStandard && to.end(),
    };
    this.#pipes.set(to, listeners);
    to.emit('pipe', this);
    this.on('data', listeners.data).on('end', listeners.end).resume();
    if (this.readableEnded) soon(listeners.end);
    return to;
  }

  unpipe(from) {
    for (const [to, { data, end }] of this.#pipes) {
      if (from && to !== from) continue;
      this.#pipes.delete(to);
      this.off('data', data).off('end', end);
    }
    return this.#pipes.size ? this : this.pause();
  }

  async *[Symbol.asyncIterator]() {
    let wake;
    const notify = () => wake?.();
    for (const name of ['readable', 'end', 'error', 'close']) this.on(name, notify);
    try {
      while (!this.readableEnded) {
        const chunk = this.read();
        if (chunk !== null) yield chunk;
        else if (this.destroyed) throw this.errored ?? internal('pipeline').prematureClose();
        else await new Promise((resolve) => (wake = resolve));
      }
    } finally {
      if (!this.readableEnded) this.destroy();
    }
  }

  toArray() { return Array.fromAsync(this); }
  async forEach(visit) { for await (const item of this) await visit(item); }
  #derive(generate) { return Readable.from(generate(this)); }
  map(change) { return this.#derive(async function* (items) { for await (const item of items) yield change(item); }); }
  filter(keeps) { return this.#derive(async function* (items) { for await (const item of items) if (await keeps(item)) yield item; }); }
  async reduce(...args) { return (await this.toArray()).reduce(...args); }
}
Readable.prototype.addListener = Readable.prototype.on;

// A class cannot have two parents, so the writing side is laid over either.
const withWriting = (Parent) => class extends Parent {
  writableEnded = false;
  writableFinished = false;
  writableLength = 0;
  writableNeedDrain = false;
  #queue = [];
  #busy = false;
  #corks = 0;
  #decodes;

  constructor(options = {}) {
    super(options);
    this.writableObjectMode = Boolean(options.objectMode || options.writableObjectMode);
    this.writableHighWaterMark = roomFor(this.writableObjectMode, options.highWaterMark, options.writableHighWaterMark);
    this.#decodes = options.decodeStrings ?? true;
  }

  get writable() { return !this.destroyed && !this.writableEnded; }
  [isDone]() { return this.writableFinished && super[isDone](); }
  _write() { throw unimplemented('_write'); }
  _final(done) { done(); }
  cork() { this.#corks++; }

  uncork() {
    this.#corks = Math.max(this.#corks - 1, 0);
    this.#advance();
  }

  write(chunk, ...rest) {
    const callback = typeof rest.at(-1) === 'function' ? rest.pop() : undefined;
    let encoding = rest[0] ?? 'utf8';
    if (chunk === null) throw internal.error('ERR_STREAM_NULL_VALUES', 'May not write null values to stream', TypeError);
    if (!this.writableObjectMode && (typeof chunk !== 'string' || this.#decodes)) {
      chunk = chunk instanceof Buffer ? chunk : Buffer.from(internal('buffer').toArrayBuffer(chunk, encoding));
      encoding = 'buffer';
    }
    if (!this.writable) {
      const error = internal.error('ERR_STREAM_WRITE_AFTER_END', 'write after end');
      soon(() => callback?.(error));
      this.destroy(error);
      return false;
    }
    const size = this.writableObjectMode ? 1 : chunk.length;
    this.writableLength += size;
    this.#queue.push({ chunk, encoding, callback, size });
    this.#advance();
    this.writableNeedDrain ||= this.writableLength >= this.writableHighWaterMark && this.writableLength > 0;
    return !this.writableNeedDrain;
  }

  end(...args) {
    if (typeof args.at(-1) === 'function') this.once('finish', args.pop());
    if (args[0] != null) this.write(...args);
    this.writableEnded = true;
    this.#corks = 0;
    this.#advance();
    return this;
  }

  #advance() {
    while (!this.#busy && !this.#corks && !this.destroyed && this.#queue.length) this.#begin(this.#queue.shift());
    if (this.#busy || this.#queue.length || this.destroyed) return;
    if (this.writableEnded) {
      this.#busy = true;
      soon(() => this._final((error) => (error ? this.destroy(error) : soon(() => this.#finish()))));
    } else if (this.writableNeedDrain) {
      this.writableNeedDrain = false;
      soon(() => this.emit('drain'));
    }
  }

  #begin({ chunk, encoding, callback, size }) {
    let returned = false;
    this.#busy = true;
    this._write(chunk, encoding, (error) => {
      this.#busy = false;
      this.writableLength -= size;
      if (callback) soon(() => callback(error));
      if (error) this.destroy(error);
      else if (returned) this.#advance();
    });
    returned = true;
  }

  #finish() {
    this.writableFinished = true;
    this.emit('finish');
    if (this[isDone]()) this.destroy();
  }
};

class Duplex extends withWriting(Readable) {}

class Writable extends withWriting(Stream) {
  static [Symbol.hasInstance](value) {
    return Object.prototype.isPrototypeOf.call(this.prototype, value) || (this === Writable && value instanceof Duplex);
  }
}

class Transform extends Duplex {
  #held; // the callback of a write that waits for the reader

  _transform() { throw unimplemented('_transform'); }
  _flush(done) { done(); }

  _read() {
    const held = this.#held;
    this.#held = undefined;
    held?.();
  }

  _write(chunk, encoding, done) {
    const before = this.readableLength;
    this._transform(chunk, encoding, (error, output) => {
      if (output != null && !error) this.push(output);
      if (error || this.writableEnded || this.readableLength === before || this.readableLength < this.readableHighWaterMark) done(error);
      else this.#held = done;
    });
  }

  _final(done) {
    this._flush((error, output) => {
      if (output != null && !error) this.push(output);
      if (!error) this.push(null);
      done(error);
    });
  }
}

class PassThrough extends Transform {
  _transform(chunk, _, done) { done(null, chunk); }
}

module.exports = Object.assign(Stream, { Stream, Readable, Writable, Duplex, Transform, PassThrough });
const { pipeline, finished, promises } = internal('pipeline');
Object.assign(Stream, { pipeline, finished, promises });
