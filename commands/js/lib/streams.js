// Just enough of streams for the standard ones, createReadStream and createWriteStream.
const EventEmitter = internal('events');
const later = (task) => internal('timers').setImmediate(task);

// open returns a descriptor, and is called when the first chunk is wanted.
exports.Reader = class ReadStream extends EventEmitter {
  #open; #fd; #decoder;
  #flowing = false;
  #scheduled = false;
  #ended = false;

  constructor(open, encoding) {
    super();
    this.#open = open;
    if (encoding) this.setEncoding(encoding);
    this.on('newListener', (name) => name === 'data' && this.resume());
    this.on('newListener', (name) => name === 'readable' && later(() => this.emit('readable')));
  }

  setEncoding(encoding) {
    const text = /^utf-?8$/i.test(encoding) && new TextDecoder('utf-8', { ignoreBOM: true });
    this.#decoder = (chunk) => (text ? text.decode(chunk, { stream: chunk.length > 0 }) : chunk.toString(encoding));
    return this;
  }

  read() {
    if (this.#ended) return null;
    this.#fd ??= this.#open();
    const chunk = Buffer.from(internal('errno').attempt('read', [], () => host.read(this.#fd, 65536)));
    const data = this.#decoder ? this.#decoder(chunk) : chunk;
    if (!chunk.length) this.destroy(undefined, 'end');
    return chunk.length || data.length ? data : null;
  }

  destroy(error, event = error && 'error') {
    if (!this.#ended) {
      this.#ended = true;
      if (this.#fd > 2) host.close(this.#fd);
      later(() => [event, 'close'].forEach((name) => name && this.emit(name, error)));
    }
    return this;
  }

  #pump() {
    let chunk = null;
    this.#scheduled = false;
    try {
      if (this.#flowing) chunk = this.read();
    } catch (error) {
      this.destroy(error);
    }
    if (chunk !== null) this.emit('data', chunk);
    if (this.#flowing) this.resume();
  }

  resume() {
    this.#flowing = true;
    if (!this.#scheduled && !this.#ended) later(() => this.#pump());
    this.#scheduled = true;
    return this;
  }

  pause() {
    this.#flowing = false;
    return this;
  }

  pipe(to) {
    this.on('data', (chunk) => to.write(chunk)).on('end', () => to.fd > 2 && to.end());
    return to;
  }

  async *[Symbol.asyncIterator]() {
    for (let chunk; (chunk = this.read()) !== null; ) yield chunk;
  }
};

exports.Writer = class WriteStream extends EventEmitter {
  constructor(fd) {
    super();
    this.fd = fd;
  }

  write(data, ...rest) {
    const plain = typeof data === 'string' && typeof rest[0] !== 'string';
    const bytes = plain ? data : internal('buffer').toArrayBuffer(data, rest[0]);
    if (this.fd > 2) internal('errno').attempt('write', [], () => host.write(this.fd, bytes));
    else host.write(this.fd, bytes);
    if (typeof rest.at(-1) === 'function') internal.ticks.push(rest.at(-1));
    return true;
  }

  end(...args) {
    if (typeof args.at(-1) === 'function') this.once('finish', args.pop());
    if (args[0] != null) this.write(...args);
    if (this.fd > 2) host.close(this.fd);
    later(() => ['finish', 'close'].forEach((name) => this.emit(name)));
    return this;
  }

  close(callback) { return callback ? this.end(callback) : this.end(); }
};
