class Interface extends internal('events') {
  #decoder = new (internal('string_decoder').StringDecoder)();
  #partial = '';
  #answers = [];
  #prompt;
  closed = false;

  constructor(options, output) {
    super();
    this.input = options.input ?? options;
    this.output = options.output ?? output;
    this.#prompt = options.prompt ?? '> ';
    this.input.on('error', (error) => this.emit('error', error));
    this.input.on('data', (chunk) => {
      const lines = (this.#partial + this.#decoder.write(chunk)).split(/\r\n|\n|\r(?!$)/);
      this.#partial = lines.pop();
      for (const line of lines) this.#deliver(line);
    });
    this.input.on('end', () => {
      if (this.#partial) this.emit('line', this.#partial.replace(/\r$/, ''));
      this.close();
    });
    this.input.resume();
  }

  #deliver(line) {
    if (this.#answers.length) this.#answers.shift()(line);
    else this.emit('line', line);
  }

  question(prompt, ...rest) {
    if (this.closed) throw internal.error('ERR_USE_AFTER_CLOSE', 'readline was closed');
    this.output?.write(prompt);
    this.#answers.push(rest.at(-1));
  }

  setPrompt(prompt) { this.#prompt = prompt; }
  prompt() { this.output?.write(this.#prompt); }
  pause() { return this.input.pause() && this; }
  resume() { return this.input.resume() && this; }

  close() {
    if (this.closed) return;
    this.closed = true;
    this.pause();
    this.emit('close');
  }

  [Symbol.asyncIterator]() {
    return internal('events').iterate(this, 'line', { close: ['close'] }, (line) => line);
  }
}

class PromisingInterface extends Interface {
  question(prompt) { return new Promise((resolve) => super.question(prompt, resolve)); }
}

Object.assign(exports, {
  Interface,
  createInterface: (...args) => new Interface(...args),
  promises: { Interface: PromisingInterface, createInterface: (...args) => new PromisingInterface(...args) },
});
