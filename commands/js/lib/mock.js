// The mocks of node:test: functions and methods that record their calls.
module.exports = class MockTracker {
  #restorers = [];
  #timers;

  get timers() { return (this.#timers ??= new (internal('mocktimers'))()); }

  fn(original = () => {}, implementation = original) {
    const once = new Map();
    const mock = {
      calls: [],
      callCount: () => mock.calls.length,
      resetCalls: () => void (mock.calls = []),
      mockImplementation: (next) => void (implementation = next),
      mockImplementationOnce: (next, call = mock.calls.length) => void once.set(call, next),
      restore: () => mock.mockImplementation(original),
    };
    this.#restorers.push(() => mock.restore());
    return Object.assign(function mocked(...args) {
      const chosen = once.get(mock.calls.length) ?? implementation;
      const call = { arguments: args, error: undefined, result: undefined, target: new.target, this: this };
      try {
        call.result = new.target ? Reflect.construct(chosen, args) : chosen.apply(this, args);
        return call.result;
      } catch (error) {
        call.error = error;
        throw error;
      } finally {
        mock.calls.push(call);
      }
    }, { mock });
  }

  method(object, name, implementation) {
    const original = object[name];
    if (typeof original !== 'function') throw internal.error('ERR_INVALID_ARG_VALUE', `The argument 'methodName' must be a method. Received ${original}`, TypeError);
    const mocked = this.fn(original, implementation);
    mocked.mock.restore = () => void (object[name] = original);
    object[name] = mocked;
    return mocked;
  }

  restoreAll() {
    for (const restore of this.#restorers.toReversed()) restore();
  }

  reset() {
    this.restoreAll();
    this.#restorers = [];
    this.#timers?.reset();
  }
};
