// Streams on files, and on the three standard descriptors.
const { Readable, Writable } = internal('stream');
const { attempt } = internal('errno');

// open gives a stream its descriptor, and closes that when the stream is destroyed.
function open(stream, path, { fd, flags, mode, autoClose = true }) {
  stream.path = path;
  stream.close = (callback) => void (stream.end ? stream.end() : stream.destroy()).once('close', callback ?? (() => {}));
  stream._destroy = (error, done) => {
    if (stream.fd > 2 && autoClose) host.close(stream.fd);
    done(error);
  };
  try {
    stream.fd = fd?.fd ?? fd ?? internal('fs').openSync(path, flags, mode);
    if (fd === undefined) internal.ticks.push(() => ['open', 'ready'].forEach((name) => stream.emit(name, stream.fd)));
  } catch (error) {
    stream.destroy(error);
  }
}

class ReadStream extends Readable {
  bytesRead = 0;
  #start;
  #length;

  constructor(path, options) {
    super(options);
    this.#start = options.start;
    this.#length = (options.end ?? Infinity) + 1 - (options.start ?? 0);
    open(this, path, { flags: 'r', ...options });
  }

  _read(size) {
    internal('timers').setImmediate(() => {
      if (this.destroyed || (this.fd === 0 && this.isPaused() && !this.listenerCount('readable'))) return this.push(undefined);
      try {
        const position = this.#start === undefined ? undefined : this.#start + this.bytesRead;
        const chunk = Buffer.from(attempt('read', [], () => host.read(this.fd, Math.min(size, this.#length - this.bytesRead), position)));
        this.bytesRead += chunk.length;
        return this.push(chunk.length ? chunk : null);
      } catch (error) {
        return this.destroy(error);
      }
    });
  }
}

class WriteStream extends Writable {
  bytesWritten = 0;
  #start;
  #encoding;

  constructor(path, options) {
    super({ ...options, decodeStrings: false });
    [this.#start, this.#encoding] = [options.start, options.encoding];
    open(this, path, { flags: 'w', ...options });
  }

  _write(chunk, given, done) {
    const encoding = given === 'utf8' ? this.#encoding ?? given : given;
    const data = encoding === 'utf8' ? chunk : internal('buffer').toArrayBuffer(chunk, encoding);
    try {
      const position = this.#start === undefined ? undefined : this.#start + this.bytesWritten;
      this.bytesWritten += attempt('write', [], () => host.write(this.fd, data, position));
    } catch (error) {
      return done(error);
    }
    return done();
  }
}

Object.assign(exports, {
  ReadStream,
  WriteStream,
  standard: (fd) => (fd ? Object.defineProperty(new WriteStream(undefined, { fd }), 'isStandard', { value: true }) : new ReadStream(undefined, { fd })),
});
