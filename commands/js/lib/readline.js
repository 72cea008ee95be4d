class Interface extends internal('events') {
  #input; #output; #iterating;
  #decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  #partial = '';
  #answers = [];
  #closed = false;

  constructor(input, output) {
    super();
    [this.#input, this.#output] = [input, output];
    input.on('data', (chunk) => this.#split(chunk).forEach((line) => this.#deliver(line)));
    input.on('end', () => {
      if (this.#partial && !this.#iterating) this.#deliver(this.#partial);
      this.close();
    });
  }

  #split(chunk) {
    const lines = (this.#partial + (typeof chunk === 'string' ? chunk : this.#decoder.decode(chunk, { stream: true }))).split(/\r\n|\n|\r(?!$)/);
    this.#partial = lines.pop();
    return lines;
  }

  #deliver(line) {
    if (this.#answers.length) this.#answers.shift()(line);
    else this.emit('line', line);
  }

  question(prompt, answer) {
    this.#output?.write(prompt);
    this.#answers.push(answer);
  }

  close() {
    if (this.#closed) return;
    this.#closed = true;
    this.#input.pause();
    this.emit('close');
  }

  async *[Symbol.asyncIterator]() {
    this.#iterating = true;
    this.#input.pause();
    for await (const chunk of this.#input) yield* this.#split(chunk);
    if (this.#partial) yield this.#partial.replace(/\r$/, '');
    this.close();
  }
}

exports.Interface = Interface;
exports.createInterface = (options, output) => new Interface(options.input ?? options, options.output ?? output);
