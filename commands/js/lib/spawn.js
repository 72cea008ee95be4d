// child_process.spawn. The child runs to its end in one go, once its input is complete,
// and its output then arrives as events.
const { PassThrough, Writable } = internal('stream');

exports.ChildProcess = class ChildProcess extends internal('events') {
  exitCode = null;
  signalCode = null;
  killed = false;
  #input = [];
  #started = false;

  // run is given the input, and returns what spawnSync does.
  constructor(run, kinds) {
    super();
    const start = () => setImmediate(() => this.#start(run));
    const write = (chunk, _, done) => {
      this.#input.push(chunk);
      done(this.#started ? new Error('A child that has started cannot be given input in this sandbox: write to it at once') : null);
    };
    this.stdin = kinds[0] === 'pipe' ? new Writable({ write }).on('finish', start).on('pipe', () => this.#input.push(Buffer.alloc(0))) : null;
    [this.stdout, this.stderr] = [1, 2].map((fd) => (kinds[fd] === 'pipe' ? new PassThrough() : null));
    this.stdio = [this.stdin, this.stdout, this.stderr];
    setImmediate(() => this.#input.length || this.#start(run));
  }

  kill(signal = 'SIGTERM') {
    if (this.#started) return false;
    [this.killed, this.signalCode] = [true, signal];
    return true;
  }

  #start(run) {
    if (this.#started) return;
    this.#started = true;
    const result = this.killed ? { status: null, signal: this.signalCode } : run(Buffer.concat(this.#input));
    const failed = result.error && !result.signal;
    [this.exitCode, this.signalCode] = [failed ? -2 : result.status, result.signal];
    if (failed) this.emit('error', Object.assign(result.error, { message: result.error.message.replace('spawnSync', 'spawn') }));
    else this.emit('spawn');
    for (const name of ['stdout', 'stderr']) this[name]?.end(result[name]);
    setImmediate(() => {
      if (!failed) this.emit('exit', this.exitCode, this.signalCode);
      this.emit('close', this.exitCode, this.signalCode);
    });
  }
};
