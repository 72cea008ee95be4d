const table = Symbol('listeners');

// A function, so that old code can call it on its own objects.
function EventEmitter() {}

function listenersOf(emitter) {
  if (!Object.hasOwn(emitter, table)) Object.defineProperty(emitter, table, { value: new Map() });
  return emitter[table];
}

function add(emitter, name, listener, once, first) {
  if (typeof listener !== 'function') throw internal.error('ERR_INVALID_ARG_TYPE', 'The "listener" argument must be of type function', TypeError);
  emitter.emit('newListener', name, listener);
  const others = listenersOf(emitter).get(name) ?? [];
  listenersOf(emitter).set(name, first ? [{ listener, once }, ...others] : [...others, { listener, once }]);
  return emitter;
}

const methods = {
  on(name, listener) { return add(this, name, listener, false, false); },
  once(name, listener) { return add(this, name, listener, true, false); },
  prependListener(name, listener) { return add(this, name, listener, false, true); },
  off(name, listener) {
    const all = listenersOf(this).get(name) ?? [];
    const last = all.findLastIndex((entry) => entry.listener === listener);
    listenersOf(this).set(name, all.filter((_, i) => i !== last));
    return this;
  },
  removeAllListeners(name) {
    if (name === undefined) listenersOf(this).clear();
    else listenersOf(this).delete(name);
    return this;
  },
  emit(name, ...args) {
    const all = listenersOf(this).get(name) ?? [];
    if (name === 'error' && !all.length) throw args[0];
    for (const { listener, once } of all) {
      if (once) this.off(name, listener);
      listener.apply(this, args);
    }
    return all.length > 0;
  },
  listeners(name) { return (listenersOf(this).get(name) ?? []).map((entry) => entry.listener); },
  listenerCount(name) { return this.listeners(name).length; },
  eventNames() { return [...listenersOf(this).keys()].filter((name) => this.listenerCount(name)); },
  setMaxListeners() { return this; }, // there is no warning to turn off
};
Object.assign(EventEmitter.prototype, methods, { addListener: methods.on, removeListener: methods.off });

EventEmitter.EventEmitter = EventEmitter;
EventEmitter.once = (emitter, name) => new Promise((resolve, reject) => {
  emitter.once(name, (...args) => resolve(args));
  if (name !== 'error') emitter.once('error', reject);
});
module.exports = EventEmitter;
