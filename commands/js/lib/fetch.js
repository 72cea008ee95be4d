// fetch runs the sandbox's curl, so one allow-list governs both.
const named = (name, message) => Object.assign(new Error(message), { name });

class Headers {
  #values = new Map();

  constructor(from = {}) {
    for (const [name, value] of from[Symbol.iterator] ? from : Object.entries(from)) this.append(name, value);
  }

  append(name, value) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[\0\r\n]/.test(String(value).trim())) throw new TypeError(`Headers.append: "${name}" has an invalid name or value.`);
    const key = name.toLowerCase();
    this.#values.set(key, [...(this.#values.get(key) ?? []), String(value).trim()]);
  }

  set(name, value) {
    this.delete(name);
    this.append(name, value);
  }

  get(name) { return this.#values.get(name.toLowerCase())?.join(', ') ?? null; }
  has(name) { return this.#values.has(name.toLowerCase()); }
  delete(name) { this.#values.delete(name.toLowerCase()); }
  getSetCookie() { return [...(this.#values.get('set-cookie') ?? [])]; }
  keys() { return [...this.#values.keys()].sort().values(); }
  values() { return [...this.keys()].map((name) => this.get(name)).values(); }
  entries() { return [...this.keys()].map((name) => [name, this.get(name)]).values(); }
  forEach(visit) { for (const [name, value] of this) visit(value, name, this); }
  [Symbol.iterator]() { return this.entries(); }
  [Symbol.for('nodejs.util.inspect.custom')](_, __, inspect) { return `Headers ${inspect(Object.fromEntries(this))}`; }
}

const content = Symbol('content');

class Body {
  constructor(body, headers) {
    this.headers = new Headers(headers);
    this.bodyUsed = false;
    const binary = body instanceof ArrayBuffer || ArrayBuffer.isView(body);
    if (body != null && !binary && !this.headers.has('content-type')) {
      this.headers.set('content-type', `${body instanceof URLSearchParams ? 'application/x-www-form-urlencoded' : 'text/plain'};charset=UTF-8`);
    }
    Object.defineProperty(this, content, { value: body == null ? undefined : internal('buffer').toArrayBuffer(binary ? body : String(body)) });
  }

  async arrayBuffer() {
    if (this.bodyUsed) throw new TypeError('Body is unusable: Body has already been read');
    this.bodyUsed = true;
    return this[content] ?? new ArrayBuffer(0);
  }

  async bytes() { return new Uint8Array(await this.arrayBuffer()); }
  async text() { return host.decode(await this.arrayBuffer()).replace(/^\uFEFF/, ''); }
  async json() { return JSON.parse(await this.text()); }
  get body() { throw new TypeError('Streams are not supported in this sandbox: use text(), json() or arrayBuffer()'); }
}

class Request extends Body {
  constructor(input, init = {}) {
    const from = input instanceof Request ? input : { url: input };
    super(init.body ?? from[content], init.headers ?? from.headers);
    if (!URL.canParse(from.url)) throw new TypeError(`Failed to parse URL from ${from.url}`);
    this.url = new URL(from.url).href;
    this.method = (init.method ?? from.method ?? 'GET').toUpperCase();
    this.redirect = init.redirect ?? from.redirect ?? 'follow';
    this.signal = init.signal ?? from.signal;
    if (this[content] && ['GET', 'HEAD'].includes(this.method)) throw new TypeError('Request with GET/HEAD method cannot have body.');
  }

  clone() { return new Request(this); }
}

class Response extends Body {
  constructor(body, { status = 200, statusText = '', headers } = {}) {
    super(body, headers);
    Object.assign(this, { status, statusText, ok: status >= 200 && status < 300, url: '', redirected: false });
  }

  static json(value, init = {}) { return new Response(JSON.stringify(value), { ...init, headers: { 'content-type': 'application/json', ...init.headers } }); }
  static error() { return new Response(null, { status: 0 }); }
  static redirect(location, status = 302) { return new Response(null, { status, headers: { location } }); }
  clone() { return Object.assign(new Response(this[content], this), { url: this.url, redirected: this.redirected }); }
}

const deadline = Symbol('deadline');
const abort = Symbol('abort');

class AbortSignal {
  #listeners = [];
  aborted = false;
  reason = undefined;

  static timeout(delay) {
    const signal = Object.defineProperty(new AbortSignal(), deadline, { value: host.elapsed() + delay });
    setTimeout(() => signal[abort](timeoutError()), delay).unref();
    return signal;
  }

  [abort](reason = named('AbortError', 'This operation was aborted')) {
    if (this.aborted) return;
    Object.assign(this, { aborted: true, reason });
    for (const listener of [this.onabort, ...this.#listeners]) listener?.({ type: 'abort', target: this });
  }

  addEventListener(type, listener) { if (type === 'abort') this.#listeners.push(listener); }
  removeEventListener(_, listener) { this.#listeners = this.#listeners.filter((other) => other !== listener); }
  throwIfAborted() { if (this.aborted) throw this.reason; }
}

class AbortController {
  signal = new AbortSignal();
  abort(reason) { this.signal[abort](reason); }
}

const timeoutError = () => named('TimeoutError', 'The operation was aborted due to timeout');
const failed = (cause) => new TypeError(`fetch failed: ${cause}`, { cause: new Error(cause) });

// exchange makes one request. curl writes the body to stdout, and the header to stderr.
function exchange({ url, method, headers, signal }, body) {
  signal?.throwIfAborted();
  const args = ['-gsS', '--compressed', '-A', 'node', '-D', '/dev/stderr', '--url', url];
  args.push(...(method === 'HEAD' ? ['-I', '-o', '/dev/null'] : ['-X', method]));
  for (const [name, value] of headers) args.push('-H', value ? `${name}: ${value}` : `${name};`);
  if (body || ['POST', 'PUT', 'PATCH'].includes(method)) args.push('--data-binary', '@-', '-H', 'Content-Type:');
  if (signal?.[deadline]) args.push('-m', (Math.max(signal[deadline] - host.elapsed(), 1) / 1000).toFixed(3));
  const { error, status, stdout, stderr } = internal('child_process').spawnSync('/usr/bin/curl', args, { input: body, env: {} });
  if (error) throw failed('this sandbox has no network access');
  if (status === 28 && signal) throw timeoutError();
  const lines = stderr.toString().trim().split(/\r?\n/);
  if (status !== 0) throw failed(lines.at(-1).replace(/^curl: (\(\d+\) )?/, ''));
  const [, code, statusText] = /^\S+ (\d+) ?(.*)/.exec(lines[0]);
  const fields = lines.slice(1).map((line) => line.split(/:(.*)/s, 2)).filter((pair) => pair.length === 2);
  return Object.assign(new Response(stdout, { status: Number(code), statusText, headers: fields }), { url: url.replace(/#.*/, '') });
}

async function fetch(input, init) {
  const request = new Request(input, init);
  let body = request[content];
  for (let hops = 0; hops <= 20; hops++) {
    const response = exchange(request, body);
    const location = [301, 302, 303, 307, 308].includes(response.status) && response.headers.get('location');
    if (!location || request.redirect === 'manual') return Object.assign(response, { redirected: hops > 0 });
    if (request.redirect === 'error') throw failed('unexpected redirect');
    const next = new URL(location, request.url);
    if (next.origin !== new URL(request.url).origin) ['authorization', 'cookie'].forEach((name) => request.headers.delete(name));
    if (response.status === 303 ? request.method !== 'HEAD' : response.status < 303 && request.method === 'POST') {
      [request.method, body] = ['GET', undefined];
      ['content-type', 'content-length'].forEach((name) => request.headers.delete(name));
    }
    request.url = next.href;
  }
  throw failed('redirect count exceeded');
}

Object.assign(exports, { fetch, Headers, Request, Response, AbortController, AbortSignal });
