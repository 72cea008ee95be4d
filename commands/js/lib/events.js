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
  once(name, listener) {
    this.on(name, listener); // a stream watches for this call
    listenersOf(this).get(name).at(-1).once = true;
    return this;
  },
  prependOnceListener(name, listener) { return add(this, name, listener, true, true); },
  prependListener(name, listener) { return add(this, name, listener, false, true); },
  off(name, listener) {
    const all = listenersOf(this).get(name) ?? [];
    const last = all.findLastIndex((entry) => entry.listener === listener);
    listenersOf(this).set(name, all.filter((_, i) => i !== last));
    if (last >= 0) this.emit('removeListener', name, listener);
    return this;
  },
  removeAllListeners(name) {
    if (name === undefined) listenersOf(this).clear();
    else listenersOf(this).delete(name);
    return this;
  },
  emit(name, ...args) {
    const all = listenersOf(this).get(name) ?? [];
    if (name === 'error' && !all.length) {
      throw args[0] instanceof Error ? args[0] : internal.error('ERR_UNHANDLED_ERROR', `Unhandled error. (${internal('inspect').inspect(args[0])})`);
    }
    for (const { listener, once } of all) {
      if (once) this.off(name, listener);
      listener.apply(this, args);
    }
    return all.length > 0;
  },
  listeners(name) { return (listenersOf(this).get(name) ?? []).map((entry) => entry.listener); },
  listenerCount(name) { return listenersOf(this).get(name)?.length ?? 0; },
  eventNames() { return [...listenersOf(this).keys()].filter((name) => this.listenerCount(name)); },
  getMaxListeners() { return this._maxListeners ?? EventEmitter.defaultMaxListeners; },
  setMaxListeners(count) { return Object.assign(this, { _maxListeners: count }); }, // there is no warning to go with it
};
Object.assign(EventEmitter.prototype, methods, { addListener: methods.on, removeListener: methods.off, rawListeners: methods.listeners });

EventEmitter.EventEmitter = EventEmitter;
EventEmitter.once = async (source, name, { signal } = {}) => {
  if (signal?.aborted) throw internal.aborted(signal);
  const stops = [];
  return new Promise((resolve, reject) => {
    // A listener that stayed would swallow a later error, so the first event removes them all.
    const settling = (settle) => (...args) => {
      for (const stop of stops) stop();
      settle(args);
    };
    stops.push(listen(source, name, settling(resolve)));
    if (name !== 'error' && source.on) stops.push(listen(source, 'error', settling(([error]) => reject(error))));
    if (signal) stops.push(listen(signal, 'abort', settling(() => reject(internal.aborted(signal)))));
  });
};
EventEmitter.defaultMaxListeners = 10;
EventEmitter.on = (emitter, name, options) => iterate(emitter, name, options, (...args) => args);
Object.defineProperty(EventEmitter, 'iterate', { value: iterate });

// listen adds a listener to an emitter or an EventTarget, and returns the function that removes it.
function listen(source, name, listener) {
  const [on, off] = source.on ? ['on', 'removeListener'] : ['addEventListener', 'removeEventListener'];
  source[on](name, listener);
  return () => source[off](name, listener);
}

// iterate listens from now on, and gives what pick makes of each event.
function iterate(emitter, name, { close = [], signal } = {}, pick) {
  const events = new (internal('stream').Readable)({ objectMode: true, read() {}, signal });
  const stops = [
    listen(emitter, name, (...args) => events.push({ value: pick(...args) })),
    listen(emitter, 'error', (error) => events.destroy(error)),
  ];
  for (const last of close) emitter.once(last, () => events.push(null));
  events.on('error', () => {}); // the loop throws the error
  const stopListening = () => stops.splice(0).forEach((stop) => stop());
  events.on('close', stopListening);
  const values = (async function* all() { for await (const { value } of events) yield value; })();
  // The engine does not wait for a generator's end after a break, so the listeners go at once.
  const end = values.return.bind(values);
  values.return = (value) => {
    stopListening();
    return end(value);
  };
  return values;
}

module.exports = EventEmitter;
