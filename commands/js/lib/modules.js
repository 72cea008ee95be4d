// require and import, over the sandbox's files.
const builtins = {
  __proto__: null,
  'assert/strict': () => internal('assert').strict,
  'path/posix': () => internal('path'),
  'stream/consumers': () => internal('pipeline').consumers,
  'util/types': () => internal('util').types,
  perf_hooks: () => ({ performance }),
  tty: () => ({ isatty: () => false }),
  module: () => ({ createRequire: (from) => makeRequire(internal('url').toPath(from)), builtinModules: Object.keys(builtins) }),
};
const plain = 'assert buffer child_process console crypto events fs os path process querystring readline stream string_decoder timers url util zlib';
for (const name of plain.split(' ')) builtins[name] = () => internal(name);
for (const name of ['fs', 'readline', 'stream', 'timers']) builtins[`${name}/promises`] = () => internal(name).promises;
const builtin = (name) => (name === 'node:test' ? () => internal('test') : builtins[name.replace(/^node:/, '')]);
const unsupported = /^(node:|(async_hooks|cluster|dgram|dns|https?|http2|net|repl|stream|tls|v8|vm|worker_threads)($|\/))/;

const { program } = internal;
const cache = { __proto__: null };
let main;

const dirname = (file) => file.slice(0, file.lastIndexOf('/')) || '/';
const absolute = (file) => (file.startsWith('/') ? file : `${host.cwd()}/${file}`);
const read = (file) => prepare(internal('fs').readFileSync(file, 'utf8'), file);

function prepare(text, file, typed = /\.[cm]?ts$/.test(file)) {
  if (/\.[jt]sx$/.test(file)) throw internal.error('ERR_UNKNOWN_FILE_EXTENSION', `${file}: JSX is not supported`);
  const source = text.replace(/^\uFEFF/, '').replace(/^#!/, '//');
  return typed ? internal('typescript').strip(source, file) : source;
}

function resolve(from, name, condition) {
  if (builtin(name)) return name.replace(/^(node:)?/, 'node:');
  const found = internal('packages').find(absolute(from), name.startsWith('file:') ? internal('url').toPath(name) : name, condition);
  if (found) return found;
  if (unsupported.test(name)) throw internal.error('ERR_UNKNOWN_BUILTIN_MODULE', `The module '${name}' is not supported in this sandbox`);
  throw internal.error(condition === 'import' ? 'ERR_MODULE_NOT_FOUND' : 'MODULE_NOT_FOUND', `Cannot find module '${name}'`);
}

// kindOf says what a file's name or package makes it, if they do.
function kindOf(file) {
  if (/\.[cm][jt]s$/.test(file)) return file.at(-3) === 'm' ? 'module' : 'commonjs';
  return program.node && file.startsWith('/') ? internal('packages').scopeOf(file).manifest.type : undefined;
}

const moduleSyntax = /(^|[;}])\s*(import\s*[\w{*'"]|export[\s{*])|\bimport\.meta\b|\bawait\b/m;

// asCommonJS returns the function that is the module, or nothing if it is an ES module.
function asCommonJS(source, file, kind = kindOf(file)) {
  if (kind === 'module') return undefined;
  const wrapper = '(function (exports, require, module, __filename, __dirname) {';
  internal.wrappers.set(file, wrapper.length);
  try {
    return host.evaluate(`${wrapper}${source}\n})`, file);
  } catch (error) {
    if (kind === 'commonjs' || !moduleSyntax.test(source)) throw error;
    internal.wrappers.delete(file);
    return undefined;
  }
}

function run(module, body) {
  const file = module.filename;
  try {
    body.call(module.exports, module.exports, makeRequire(file), module, file, dirname(file));
  } catch (error) {
    delete cache[file];
    throw error;
  }
  module.loaded = true;
  return module.exports;
}

// A module's parent is the one that first required it. Old code runs its main function if there is none.
function newModule(file, parent) {
  const module = { id: file, path: dirname(file), exports: {}, filename: file, loaded: false, children: [] };
  Object.defineProperties(module, { parent: { value: parent, writable: true }, require: { value: makeRequire(file), writable: true } });
  parent?.children.push(module);
  return (cache[file] = module);
}

function parseJSONFile(source, file) {
  try {
    return JSON.parse(source);
  } catch (error) {
    error.message = `${file}: ${error.message}`;
    throw error;
  }
}

function requireResolved(file, parent) {
  if (file.startsWith('node:')) return builtin(file)();
  if (cache[file]) return cache[file].exports;
  const source = read(file);
  const body = file.endsWith('.json') ? (_, __, module) => (module.exports = parseJSONFile(source, file)) : asCommonJS(source, file);
  return body ? run(newModule(file, parent), body) : requireModule(file);
}

// An ES module with no top-level await runs at once, when one that is made up for it imports it.
function requireModule(file) {
  const running = host.compile(`import * as all from ${JSON.stringify(file)}; import.meta.require.last = all;`, `${file}?require`)();
  running.catch(() => {}); // it is thrown below
  const state = host.promiseState(running);
  if (state === 0) throw internal.error('ERR_REQUIRE_ASYNC_MODULE', `require() cannot be used on ${file}, which has top-level await. Use import() instead.`);
  if (state === 2) throw host.promiseResult(running);
  return Object.assign(newModule(file), { exports: requireResolved.last }).exports;
}

function makeRequire(from) {
  const find = (name) => resolve(from, name, 'require');
  return Object.assign((name) => requireResolved(find(name), cache[from] ?? { id: from, children: [] }), { resolve: find, cache, main });
}

exports.makeRequire = makeRequire;
exports.resolve = (from, name) => resolve(from, name, 'import');

// What is not an ES module is imported through one that is made up for it.
exports.load = (file) => {
  if (file.startsWith('/') && !file.endsWith('.json')) {
    const source = read(file);
    if (!asCommonJS(source, file)) return source;
  }
  const value = requireResolved(file);
  const names = Object(value) === value && !file.endsWith('.json') ? Object.keys(value) : [];
  const named = names.filter((name) => name !== 'default' && /^[a-zA-Z_$][\w$]*$/.test(name));
  return `const all = import.meta.require(${JSON.stringify(file)}); export default all;` +
    named.map((name, i) => `const v${i} = all.${name}; export { v${i} as ${name} };`).join('');
};

exports.describe = (file, meta) => {
  const path = absolute(file);
  const url = (name) => (name.startsWith('/') ? `file://${encodeURI(name)}` : name);
  Object.assign(meta, { dirname: dirname(path), filename: path, resolve: (name) => url(resolve(path, name, 'import')), url: url(path) });
  Object.defineProperty(meta, 'require', { value: requireResolved });
};

function mainSource() {
  if (program.node && program.file) {
    const file = resolve(program.file, program.file, 'require');
    return [file, read(file)];
  }
  const name = program.file || program.label;
  return [name, prepare(host.source(), name, program.typescript || undefined)];
}

// runMain returns a promise if the program is an ES module.
exports.runMain = () => {
  for (const name of program.preload ?? []) makeRequire(absolute(program.label))(name);
  if (program.test) return void internal('testfiles').run(program.argv.slice(1));
  const [name, source] = mainSource();
  if (program.print) return void console.log(host.evaluate(source, name));
  const body = asCommonJS(source, name, program.kind || undefined);
  const start = body ? undefined : host.compile(source, name);
  if (program.check) return undefined;
  if (start) return start();
  const module = newModule(absolute(name), null);
  if (program.file || !program.node) main = Object.assign(module, { id: '.' });
  run(module, body);
  return undefined;
};
