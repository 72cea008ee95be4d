// The mock timers of node:test: a clock that moves only when the test says so.
const invalidState = (message) => internal.error('ERR_INVALID_STATE', `Invalid state: ${message}`);

module.exports = class MockTimers {
  #now;
  #pending = new Set();
  #restorers = [];

  enable({ apis = ['setTimeout', 'setInterval', 'setImmediate', 'Date'], now = 0 } = {}) {
    if (this.#now !== undefined) throw invalidState('MockTimers is already enabled!');
    this.#now = Number(now);
    for (const api of apis) this.#mock(api);
  }

  #mock(api) {
    if (api === 'Date') return this.#replace([internal], 'mockNow', () => this.#now);
    const start = {
      setTimeout: (task, delay, ...args) => this.#start(() => task(...args), delay, false),
      setInterval: (task, delay, ...args) => this.#start(() => task(...args), delay, true),
      setImmediate: (task, ...args) => this.#start(() => task(...args), 0, false),
    }[api];
    if (!start) throw internal.error('ERR_INVALID_ARG_VALUE', `The property 'options.apis' option ${api} is not supported`, TypeError);
    // The promises of timers/promises call that module's functions, so they follow.
    const holders = [globalThis, internal('timers')];
    this.#replace(holders, api, start);
    return this.#replace(holders, api.replace('set', 'clear'), (timer) => void this.#pending.delete(timer));
  }

  #replace(holders, name, value) {
    for (const holder of holders) {
      const original = holder[name];
      this.#restorers.push(() => void (holder[name] = original));
      holder[name] = value;
    }
  }

  #start(task, delay, repeats) {
    const wait = Math.max(Number(delay) || 0, repeats ? 1 : 0);
    const timer = { task, wait, repeats, due: this.#now + wait, ref: () => timer, unref: () => timer, close: () => this.#pending.delete(timer) };
    this.#pending.add(timer);
    return timer;
  }

  #soonest() {
    return [...this.#pending].reduce((best, timer) => (best && best.due <= timer.due ? best : timer), undefined);
  }

  setTime(time) {
    if (this.#now === undefined) throw invalidState('You should enable MockTimers first by calling the .enable function');
    this.#now = time;
  }

  // As in Node, the clock jumps first, and then the timers that are due run in order.
  tick(time = 1) {
    this.setTime(this.#now + time);
    for (let timer = this.#soonest(); timer?.due <= this.#now; timer = this.#soonest()) {
      if (timer.repeats) timer.due += timer.wait;
      else this.#pending.delete(timer);
      timer.task();
    }
  }

  runAll() {
    const last = [...this.#pending].reduce((due, timer) => Math.max(due, timer.due), this.#now);
    this.tick(last - this.#now);
  }

  reset() {
    for (const restore of this.#restorers.splice(0).reverse()) restore();
    this.#pending.clear();
    this.#now = undefined;
  }
};
