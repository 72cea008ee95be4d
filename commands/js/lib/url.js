// URL and URLSearchParams, for the URLs that programs meet. Host names are not punycoded.
const inspectCustom = Symbol.for('nodejs.util.inspect.custom');
const ports = { 'http:': '80', 'https:': '443', 'ws:': '80', 'wss:': '443', 'ftp:': '21', 'file:': '' };
const unsafe = { path: /[^!-~]|["#<>?`{}]/gu, query: /[^!-~]|["#<>']/gu, hash: /[^!-~]|["<>`]/gu, user: /[^\w!$%&'()*+,.~-]/gu, form: /[^\w*. -]/gu };

const escape = (text, kind) => String(text).replace(unsafe[kind], (c) => host.decode(host.encode(c), 'hex').toUpperCase().replace(/../g, '%$&'));
const unescape = (text) => text.replace(/(%[0-9a-f]{2})+/gi, (run) => host.decode(host.encode(run.replaceAll('%', ''), 'hex')));
const changed = Symbol('changed');
const reload = Symbol('reload');

class URLSearchParams {
  #pairs = [];

  constructor(from = '') { this[reload](from); }

  [reload](from) {
    const pairs = Object(from) === from ? [...(from[Symbol.iterator] ? from : Object.entries(from))]
      : String(from).replace(/^\?/, '').split('&').filter(Boolean).map((pair) => pair.replaceAll('+', ' ').split(/=(.*)/s, 2).map(unescape));
    this.#pairs = pairs.map(([name, value = '']) => [String(name), String(value)]);
  }

  #replace(pairs) {
    this.#pairs = pairs;
    this[changed]?.();
  }

  get size() { return this.#pairs.length; }
  get(name) { return this.getAll(name)[0] ?? null; }
  getAll(name) { return this.#pairs.filter(([key]) => key === String(name)).map(([, value]) => value); }
  has(name, value) { return this.getAll(name).some((held) => value === undefined || held === String(value)); }
  append(name, value) { this.#replace([...this.#pairs, [String(name), String(value)]]); }
  delete(name, value) { this.#replace(this.#pairs.filter(([key, held]) => key !== String(name) || (value !== undefined && held !== String(value)))); }
  sort() { this.#replace(this.#pairs.toSorted(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0))); }

  set(name, value) {
    const first = this.#pairs.findIndex(([key]) => key === String(name));
    const others = this.#pairs.filter(([key]) => key !== String(name));
    this.#replace(others.toSpliced(first < 0 ? others.length : first, 0, [String(name), String(value)]));
  }

  entries() { return this.#pairs.map((pair) => [...pair]).values(); }
  keys() { return this.#pairs.map(([name]) => name).values(); }
  values() { return this.#pairs.map(([, value]) => value).values(); }
  forEach(visit) { this.#pairs.forEach(([name, value]) => visit(value, name, this)); }
  [Symbol.iterator]() { return this.entries(); }
  toString() { return this.#pairs.map((pair) => pair.map((text) => escape(text, 'form').replaceAll(' ', '+')).join('=')).join('&'); }

  [inspectCustom](_, __, inspect) {
    const pairs = this.#pairs.map((pair) => pair.map((text) => inspect(text)).join(' => ')).join(', ');
    return `URLSearchParams {${pairs && ` ${pairs} `}}`;
  }
}

function withoutDots(path) {
  const kept = [];
  path.split('/').slice(1).forEach((segment, i, all) => {
    const dots = segment.replace(/%2e/gi, '.');
    if (dots === '..') kept.pop();
    if (dots !== '.' && dots !== '..') kept.push(segment);
    else if (i === all.length - 1) kept.push('');
  });
  return `/${kept.join('/')}`;
}

function parseAuthority(parts, authority) {
  const [, username = '', password = '', hostname, port = ''] = /^(?:([^:]*?)(?::(.*))?@)?(\[[\da-f:.]+\]|[^\s:@[\]<>^|]*)(?::(\d*))?$/i.exec(authority) ?? [];
  const special = parts.protocol in ports;
  if (hostname === undefined || port > 65535 || (!hostname && special && parts.protocol !== 'file:')) return false;
  const number = port && String(Number(port));
  return Object.assign(parts, {
    username: escape(username, 'user'), password: escape(password, 'user'),
    hostname: special ? unescape(hostname).toLowerCase() : hostname, port: number === ports[parts.protocol] ? '' : number,
  });
}

// parse returns a URL's parts, or nothing. One with no authority has a null hostname.
function parse(text, base) {
  let [, protocol, rest, search, hash = ''] = /^([a-z][a-z\d+.-]*:)?([^?#]*)(\?[^#]*)?(#.*)?$/is.exec(text.trim().replace(/[\t\n\r]/g, ''));
  protocol = protocol?.toLowerCase();
  const relative = !protocol || (protocol === base?.protocol && protocol in ports);
  if (relative && (!base || (!base.pathname.startsWith('/') && base.hostname === null && (rest || !hash)))) return undefined;
  const parts = relative ? { ...base } : { protocol, username: '', password: '', hostname: protocol === 'file:' ? '' : null, port: '', pathname: '', search: '' };
  const special = parts.protocol in ports;
  if (special) rest = rest.replaceAll('\\', '/');
  if (special && parts.protocol !== 'file:' && (!relative || rest.startsWith('//'))) rest = rest.replace(/^\/*/, '//');
  if (rest.startsWith('//')) {
    const [, authority, path] = /^\/\/([^/]*)(.*)$/s.exec(rest);
    if (!parseAuthority(parts, authority)) return undefined;
    Object.assign(parts, { pathname: '', search: '' });
    rest = path || (special ? '/' : '');
  }
  if (rest) {
    if (!rest.startsWith('/') && (relative || special)) rest = (parts.pathname.replace(/[^/]*$/, '') || '/') + rest;
    Object.assign(parts, { pathname: rest.startsWith('/') ? withoutDots(escape(rest, 'path')) : rest, search: '' });
  }
  return Object.assign(parts, { search: escape(search ?? parts.search, 'query'), hash: escape(hash, 'hash') });
}

const marked = (mark, text) => (text === '' || text.startsWith(mark) ? text : mark + text);

class URL {
  #parts; #params;

  constructor(text, base) {
    const from = base === undefined ? undefined : new URL(base).#parts;
    this.#parts = parse(String(text), from);
    if (!this.#parts) throw Object.assign(internal.error('ERR_INVALID_URL', 'Invalid URL', TypeError), { input: String(text) });
  }

  static canParse(text, base) { return URL.parse(text, base) !== null; }

  static parse(text, base) {
    try {
      return new URL(text, base);
    } catch {
      return null;
    }
  }

  get href() {
    const { protocol, username, password, hostname, pathname, search, hash } = this.#parts;
    const user = username || password ? `${username}${password && `:${password}`}@` : '';
    return `${protocol}${hostname === null ? '' : `//${user}${this.host}`}${pathname}${search}${hash}`;
  }

  set href(text) {
    this.#parts = new URL(text).#parts;
    this.#params?.[reload](this.search);
  }

  // A part that would make the URL invalid is not set.
  #update(changes) {
    const before = this.#parts;
    this.#parts = { ...before, ...changes };
    this.#parts = parse(this.href) ?? before;
  }

  get origin() { return ports[this.protocol] ? `${this.protocol}//${this.host}` : 'null'; }
  get protocol() { return this.#parts.protocol; }
  set protocol(text) { this.#update({ protocol: `${String(text).split(':')[0]}:` }); }
  get username() { return this.#parts.username; }
  set username(text) { this.#update({ username: escape(text, 'user') }); }
  get password() { return this.#parts.password; }
  set password(text) { this.#update({ password: escape(text, 'user') }); }
  get host() { return this.hostname + (this.port && `:${this.port}`); }
  set host(text) { this.#update({ hostname: text, port: /:\d+$/.test(text) ? '' : this.port }); }
  get hostname() { return this.#parts.hostname ?? ''; }
  set hostname(text) { this.#update({ hostname: String(text) }); }
  get port() { return this.#parts.port; }
  set port(text) { this.#update({ port: String(text) }); }
  get pathname() { return this.#parts.pathname; }
  set pathname(text) { this.#update({ pathname: marked('/', escape(text, 'path')) }); }
  get hash() { return this.#parts.hash.replace(/^#$/, ''); }
  set hash(text) { this.#update({ hash: marked('#', String(text)) }); }
  get search() { return this.#parts.search.replace(/^\?$/, ''); }

  set search(text) {
    this.#parts.search = marked('?', escape(text, 'query'));
    this.#params?.[reload](this.search);
  }

  get searchParams() {
    const follow = () => (this.#parts.search = marked('?', String(this.#params)));
    return (this.#params ??= Object.defineProperty(new URLSearchParams(this.search), changed, { value: follow }));
  }

  toString() { return this.href; }
  toJSON() { return this.href; }

  [inspectCustom](_, __, inspect) {
    const names = 'href origin protocol username password host hostname port pathname search searchParams hash'.split(' ');
    return `URL ${inspect(Object.fromEntries(names.map((name) => [name, this[name]])))}`;
  }
}

function fileURLToPath(url) {
  const { protocol, pathname } = new URL(url);
  if (protocol !== 'file:') throw internal.error('ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file', TypeError);
  return unescape(pathname);
}

const pathToFileURL = (path) => new URL(`file://${escape(internal('path').resolve(path).replaceAll('%', '%25'), 'path')}`);

// parseLegacy is the older interface, which also takes a URL that is only a path.
function parseLegacy(text, parsesQuery) {
  const whole = URL.canParse(text) ? new URL(text) : {};
  const [, pathname, search = null, hash = null] = /^([^?#]*)(\?[^#]*)?(#.*)?$/s.exec(whole.href ? whole.pathname + whole.search + whole.hash : text);
  const { protocol = null, host = null, hostname = null, port, username, password, href = text } = whole;
  const auth = username ? unescape(password ? `${username}:${password}` : username) : null;
  const query = parsesQuery ? internal('querystring').parse(search?.slice(1)) : search?.slice(1) ?? null;
  return { protocol, slashes: host ? true : null, auth, host, port: port || null, hostname, hash, search, query, pathname, path: pathname + (search ?? ''), href };
}

function format(url) {
  if (typeof url === 'string' || url instanceof URL) return String(url);
  const host = url.host ?? [url.hostname, url.port].filter(Boolean).join(':');
  const search = url.search ?? internal('querystring').stringify(url.query);
  const marked = (mark, part) => (part && !part.startsWith(mark) ? mark + part : part ?? '');
  const start = (url.protocol?.replace(/:?$/, ':') ?? '') + (host && `//${url.auth ? `${url.auth}@` : ''}${host}`);
  return start + marked(host ? '/' : '', url.pathname) + marked('?', search) + marked('#', url.hash);
}

const resolve = (from, to) => new URL(to, new URL(from, 'relative://')).href.replace(/^relative:\/\//, '');
Object.assign(exports, { URL, URLSearchParams, fileURLToPath, pathToFileURL, parse: parseLegacy, format, resolve });
Object.defineProperty(exports, 'toPath', { value: (name) => (String(name).startsWith('/') ? name : fileURLToPath(name)) });
