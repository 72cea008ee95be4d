function checked(path) {
  if (typeof path === 'string') return path;
  throw internal.error('ERR_INVALID_ARG_TYPE', `The "path" argument must be of type string. Received ${path === null ? path : typeof path}`, TypeError);
}

const isAbsolute = (path) => checked(path).startsWith('/');
const trimmed = (path) => checked(path).replace(/(?<=[^/])\/+$/, '');

function segments(path) {
  const kept = [];
  for (const part of path.split('/')) {
    if (part === '..' && kept.length && kept.at(-1) !== '..') kept.pop();
    else if (part && part !== '.' && !(part === '..' && isAbsolute(path))) kept.push(part);
  }
  return kept;
}

function normalize(path) {
  const root = isAbsolute(path) ? '/' : '';
  const body = segments(path).join('/') || (root ? '' : '.');
  return root + body + (body && path.endsWith('/') ? '/' : '');
}

function resolve(...paths) {
  const whole = paths.reduce((base, path) => (isAbsolute(path) ? path : `${base}/${path}`), host.cwd());
  return `/${segments(whole).join('/')}`;
}

function relative(from, to) {
  const [a, b] = [from, to].map((path) => segments(resolve(path)));
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  return [...a.slice(shared).fill('..'), ...b.slice(shared)].join('/');
}

function parse(path) {
  const root = isAbsolute(path) ? '/' : '';
  const whole = trimmed(path);
  const slash = whole.lastIndexOf('/');
  const base = whole.slice(slash + 1);
  const dot = base === '..' ? 0 : base.lastIndexOf('.');
  const ext = dot > 0 ? base.slice(dot) : '';
  return { root, dir: slash > 0 ? whole.slice(0, slash) : root, base, ext, name: base.slice(0, base.length - ext.length) };
}

Object.assign(exports, {
  sep: '/', delimiter: ':', posix: exports, isAbsolute, normalize, resolve, relative, parse,
  join: (...paths) => normalize(paths.filter(checked).join('/')),
  win32: new Proxy({}, { get: (_, name) => internal.unsupported(`path.win32.${String(name)}`) }),
  dirname: (path) => parse(path).dir || '.',
  extname: (path) => parse(path).ext,
  basename(path, suffix) {
    const { base } = parse(path);
    return suffix && base.endsWith(suffix) && (base !== suffix || path === suffix) ? base.slice(0, -suffix.length) : base;
  },
  format({ root = '', dir = '', name = '', ext = '', base = name + ext.replace(/^(?=[^.])/, '.') }) {
    return dir && dir !== root ? `${dir}/${base}` : root + base;
  },
});
