// The queue of tasks that the loop in boot.js runs: timers, and all that is "asynchronous".
const queue = []; // the soonest last
const active = new Map();
let lastID = 0;
let keepingAlive = 0;

class Timeout {
  #id = ++lastID;
  #referenced = true;

  constructor(task, delay, repeats) {
    Object.defineProperties(this, { task: { value: task }, delay: { value: delay }, repeats: { value: repeats }, due: { writable: true } });
    this.refresh();
  }

  refresh() {
    this.close();
    this.due = host.elapsed() + this.delay;
    let low = 0;
    for (let high = queue.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (queue[middle].due > this.due) low = middle + 1;
      else high = middle;
    }
    queue.splice(low, 0, { due: this.due, timer: this });
    active.set(this.#id, this);
    keepingAlive += this.#referenced;
    return this;
  }

  close() {
    if (active.delete(this.#id)) keepingAlive -= this.#referenced;
    this.due = undefined;
    return this;
  }

  #reference(on) {
    if (active.has(this.#id)) keepingAlive += on - this.#referenced;
    this.#referenced = on;
    return this;
  }

  ref() { return this.#reference(true); }
  unref() { return this.#reference(false); }
  hasRef() { return this.#referenced; }
  [Symbol.toPrimitive]() { return this.#id; }
}

function start(callback, args, delay, repeats) {
  if (typeof callback !== 'function') throw internal.error('ERR_INVALID_ARG_TYPE', 'The "callback" argument must be of type function', TypeError);
  return new Timeout(() => callback(...args), delay, repeats);
}

const clamp = (delay) => (delay >= 1 && delay < 2 ** 31 ? Number(delay) : 1);
exports.setTimeout = (callback, delay, ...args) => start(callback, args, clamp(delay), false);
exports.setInterval = (callback, delay, ...args) => start(callback, args, clamp(delay), true);
exports.setImmediate = (callback, ...args) => start(callback, args, 0, false);
exports.clearTimeout = exports.clearInterval = exports.clearImmediate = (timer) => void active.get(Number(timer))?.close();
exports.queueMicrotask = (callback) => void Promise.resolve().then(() => callback());
exports.promises = {
  setTimeout: (delay, value, { signal } = {}) => new Promise((resolve, reject) => {
    if (signal?.aborted) throw internal.aborted(signal);
    const timer = exports.setTimeout(resolve, delay, value);
    signal?.addEventListener('abort', () => reject(internal.aborted(signal), timer.close()));
  }),
  async *setInterval(delay, value, options) {
    for (;;) yield exports.promises.setTimeout(delay, value, options);
  },
  setImmediate: (value) => new Promise((resolve) => exports.setImmediate(resolve, value)),
};

// nextTask waits for the next timer and returns its task, or nothing when the program is done.
Object.defineProperty(exports, 'nextTask', {
  value() {
    while (keepingAlive > 0) {
      const { due, timer } = queue.pop();
      if (timer.due !== due) continue; // cleared, or set again
      const wait = due - host.elapsed();
      if (wait > 0) host.sleep(wait);
      if (timer.repeats) timer.refresh();
      else timer.close();
      return timer.task;
    }
    return undefined;
  },
});
