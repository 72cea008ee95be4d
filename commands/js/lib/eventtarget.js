class Event {
  defaultPrevented = false;
  target = null;

  constructor(type, { cancelable = false } = {}) { Object.assign(this, { type, cancelable }); }
  preventDefault() { this.defaultPrevented = this.cancelable; }
}

class CustomEvent extends Event {
  constructor(type, options = {}) {
    super(type, options);
    this.detail = options.detail ?? null;
  }
}

class EventTarget {
  #listeners = [];

  addEventListener(type, listener, { once, signal } = {}) {
    if (!this.#listeners.some((entry) => entry.type === type && entry.listener === listener)) this.#listeners.push({ type, listener, once });
    signal?.addEventListener('abort', () => this.removeEventListener(type, listener));
  }

  removeEventListener(type, listener) {
    this.#listeners = this.#listeners.filter((entry) => entry.type !== type || entry.listener !== listener);
  }

  dispatchEvent(event) {
    event.target = this;
    for (const { type, listener, once } of this.#listeners.filter((entry) => entry.type === event.type)) {
      if (once) this.removeEventListener(type, listener);
      if (listener.handleEvent) listener.handleEvent(event);
      else listener.call(this, event);
    }
    return !event.defaultPrevented;
  }
}

Object.assign(exports, { Event, CustomEvent, EventTarget });
