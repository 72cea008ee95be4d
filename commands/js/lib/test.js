// node:test. Tests run one after another, in the order in which they are declared.
const { Reporter } = internal('testreport');
const patterns = (internal.program.namePatterns ?? []).map((text) => new RegExp(...(/^\/(.*)\/(\w*)$/.exec(text)?.slice(1) ?? [text])));

// invoke waits for a function that returns a promise, or that takes a callback.
const invoke = async (body, context) => (body.length < 2 ? body.call(context, context) : new Promise((resolve, reject) => {
  body.call(context, context, (error) => (error ? reject(error) : resolve()));
}));

function split(args) {
  const body = args.find((arg) => typeof arg === 'function') ?? (() => {});
  const options = args.find((arg) => arg && typeof arg === 'object') ?? {};
  return { body, ...options, name: args.find((arg) => typeof arg === 'string') ?? options.name ?? (body.name || '<anonymous>') };
}

let declaring; // the suite whose function is running, or the test
let running;

class Test {
  hooks = { before: [], after: [], beforeEach: [], afterEach: [] };
  children = [];
  notes = [];
  #queue = Promise.resolve();

  constructor(parent, options) { Object.assign(this, options, { parent }); }

  #lineage() { return [...(this.parent?.#lineage() ?? []), this]; }
  #wanted() { return this.suite || !patterns.length || this.#lineage().some(({ name }) => patterns.some((pattern) => pattern.test(name))); }

  // add declares a child, and returns the promise of its end.
  add(options) {
    const child = new Test(this, options);
    if (!child.#wanted()) return this.#queue;
    this.children.push(child);
    if (child.suite && !child.skip) child.#declare();
    if (this.suite) return Promise.resolve();
    return (this.#queue = this.#queue.then(() => this.#runChild(child)));
  }

  #declare() {
    const outer = declaring;
    declaring = this;
    this.declared = invoke(this.body, { name: this.name }).catch((error) => this.fail(error));
    declaring = outer;
  }

  async #runHooks(name, context, ...owners) {
    for (const hook of owners.flatMap((owner) => owner.hooks[name])) await invoke(hook, context);
  }

  async #runChild(child) {
    for (const hook of this.hooks.before.splice(0)) await invoke(hook, new Context(this)).catch((error) => (this.broken = error));
    const started = host.elapsed();
    if (this.broken) child.fail(this.broken);
    else if (!child.skip) await child.#run();
    child.duration = host.elapsed() - started;
    this.onResult?.(child);
  }

  async #run() {
    const [context, outer, above] = [new Context(this), running, this.suite ? [] : this.parent.#lineage()];
    const interrupted = new Promise((_, reject) => (this.interrupt = reject));
    const timer = this.timeout && setTimeout(() => this.interrupt(new Error(`test timed out after ${this.timeout}ms`)), this.timeout);
    const attempt = (work) => work.catch((error) => this.fail(error));
    running = this;
    await attempt(Promise.race([this.#runHooks('beforeEach', context, ...above).then(() => this.#runBody(context)), interrupted]));
    clearTimeout(timer);
    await attempt(this.#runHooks('afterEach', context, ...above.toReversed()));
    await attempt(this.#runHooks('after', context, this));
    this.tracker?.reset();
    running = outer;
    const failures = this.children.filter((child) => child.failed && !child.todo).length;
    if (failures) this.fail(`${failures} subtest${failures > 1 ? 's' : ''} failed`);
  }

  async #runBody(context) {
    await (this.suite ? this.declared : invoke(this.body, context));
    if (this.suite) for (const child of this.children) await this.#runChild(child);
    await this.#queue;
  }

  async finish() {
    await this.#runHooks('after', new Context(this), this);
  }

  fail(error) {
    if (!this.failed) Object.assign(this, { failed: true, error });
  }

  toJSON() {
    const { name, suite, skip, todo, failed, duration = 0, notes, children, error } = this;
    return { name, suite, skip, todo, failed, duration, notes, children: children.map((child) => child.toJSON()), error: failed ? describeError(error) : undefined };
  }
}

function describeError(error) {
  const { inspect } = internal('inspect');
  if (!(error instanceof Error)) return { message: String(error), text: inspect(error) };
  const shown = ['expected', 'actual', 'operator'].filter((key) => error[key] !== undefined);
  const comparison = shown.map((key) => `${key}: ${inspect(error[key], { breakLength: Infinity })}`);
  return { message: error.message, name: error.name, code: error.code, comparison, text: inspect(error) };
}

// Context is what a test's function is given.
class Context {
  #test;
  signal = new AbortController().signal;

  constructor(test) {
    this.#test = test;
    this.name = test.name;
    for (const name of Object.keys(test.hooks)) this[name] = (hook) => void test.hooks[name].push(hook);
  }

  get assert() { return internal('assert'); }
  get mock() { return (this.#test.tracker ??= new (internal('mock'))()); }
  test(...args) { return this.#test.add(split(args)); }
  skip(reason = true) { this.#test.skip = reason; }
  todo(reason = true) { this.#test.todo = reason; }
  diagnostic(text) { this.#test.notes.push(text); }
  plan() { internal.unsupported('t.plan')(); }
}

const root = new Test(undefined, { name: '' });
const reporter = new Reporter();
root.onResult = (test) => reporter.add(test.toJSON());

// What a test throws from a timer, or never finishes, is its failure too.
process.on('uncaughtException', (error) => {
  if (!running) throw error;
  running.interrupt(error);
});
process.on('beforeExit', function settle() {
  if (running) return void setImmediate(running.interrupt, new Error('Promise resolution is still pending but the event loop has already resolved'));
  process.off('beforeExit', settle);
  return root.children.length ? root.finish().then(() => reporter.end()) : undefined; // A program may want only the mocks.
});

function declarer(fixed) {
  const declare = (more) => (...args) => (declaring ?? running ?? root).add({ ...split(args), ...fixed, ...more });
  return Object.assign(declare(), { skip: declare({ skip: true }), todo: declare({ todo: true }), only: declare() });
}

const [test, describe] = [declarer(), declarer({ suite: true })];
for (const name of Object.keys(root.hooks)) test[name] = (hook) => void (declaring ?? root).hooks[name].push(hook);
module.exports = Object.assign(test, { test, it: test, describe, suite: describe, mock: new (internal('mock'))() });
