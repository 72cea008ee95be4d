// require and import, over the sandbox's files.
const builtins = {
  __proto__: null,
  'assert/strict': () => internal('assert').strict,
  'fs/promises': () => internal('fs').promises,
  'timers/promises': () => internal('timers').promises,
  'path/posix': () => internal('path'),
  perf_hooks: () => ({ performance }),
  module: () => ({ createRequire: (from) => makeRequire(internal('url').toPath(from)) }),
};
for (const name of 'assert buffer child_process console crypto events fs os path process readline timers url util'.split(' ')) {
  builtins[name] = () => internal(name);
}
const unsupported = /^(node:|(cluster|dgram|dns|https?|http2|net|querystring|stream|string_decoder|tls|tty|v8|vm|worker_threads|zlib)($|\/))/;
const cache = { __proto__: null };
let main;

const dirname = (file) => file.slice(0, file.lastIndexOf('/')) || '/';
const read = (file) => internal('fs').readFileSync(file, 'utf8');
const tidy = (source) => source.replace(/^\uFEFF/, '').replace(/^#!/, '//');

function existingFile(name) {
  try {
    return (JSON.parse(host.stat(name, true)).mode & 0o170000) === 0o100000 ? host.realpath(name) : undefined;
  } catch {
    return undefined;
  }
}

function findFile(name) {
  const asFile = (base) => ['', '.js', '.json', '/index.js', '/index.json'].map((end) => existingFile(base + end)).find(Boolean);
  const manifest = !existingFile(name) && existingFile(`${name}/package.json`);
  return (manifest && asFile(`${name}/${JSON.parse(read(manifest)).main}`)) || asFile(name);
}

function resolve(from, name, code = 'MODULE_NOT_FOUND') {
  const bare = name.replace(/^node:/, '');
  if (builtins[bare]) return `node:${bare}`;
  if (name.startsWith('file:')) name = internal('url').toPath(name);
  let dir = from.startsWith('/') ? dirname(from) : host.cwd();
  let found;
  if (/^(\/|\.\.?(\/|$))/.test(name)) {
    found = findFile(name.startsWith('/') ? name : `${dir}/${name}`);
  } else {
    while (!(found = findFile(`${dir}/node_modules/${name}`)) && dir !== '/') dir = dirname(dir);
  }
  if (/\.[cm]?ts$/.test(found)) throw internal.error('ERR_UNKNOWN_FILE_EXTENSION', `${found}: TypeScript is not supported`);
  if (found) return found;
  if (unsupported.test(name)) throw internal.error('ERR_UNKNOWN_BUILTIN_MODULE', `The module '${name}' is not supported by js-exec`);
  throw internal.error(code, `Cannot find module '${name}'`);
}

const moduleSyntax = /^\s*(import\s*[\w{*'"]|export\s)|\bimport\.meta\b|\bawait\b/m;

// asCommonJS returns the function that is the module, or nothing if it is an ES module.
function asCommonJS(source, file) {
  if (file.endsWith('.mjs')) return undefined;
  const wrapper = '(function (exports, require, module, __filename, __dirname) {';
  internal.wrappers.set(file, wrapper.length);
  try {
    return host.evaluate(`${wrapper}${source}\n})`, file);
  } catch (error) {
    if (file.endsWith('.cjs') || !moduleSyntax.test(source)) throw error;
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

const newModule = (file) => (cache[file] = { id: file, filename: file, exports: {}, loaded: false });

function requireResolved(file) {
  if (file.startsWith('node:')) return builtins[file.slice(5)]();
  if (cache[file]) return cache[file].exports;
  const source = tidy(read(file));
  const body = file.endsWith('.json') ? (_, __, module) => (module.exports = JSON.parse(source)) : asCommonJS(source, file);
  if (!body) throw internal.error('ERR_REQUIRE_ESM', `require() of ES Module ${file} not supported. Use import instead.`);
  return run(newModule(file), body);
}

function makeRequire(from) {
  return Object.assign((name) => requireResolved(resolve(from, name)), { resolve: (name) => resolve(from, name), cache, main });
}

exports.makeRequire = makeRequire;
exports.resolve = (from, name) => resolve(from, name, 'ERR_MODULE_NOT_FOUND');

// What is not an ES module is imported through one that is made up for it.
exports.load = (file) => {
  if (file.startsWith('/') && !file.endsWith('.json')) {
    const source = tidy(read(file));
    if (!asCommonJS(source, file)) return source;
  }
  const value = requireResolved(file);
  const names = Object(value) === value && !file.endsWith('.json') ? Object.keys(value) : [];
  const named = names.filter((name) => name !== 'default' && /^[a-zA-Z_$][\w$]*$/.test(name));
  return `const all = import.meta.require(${JSON.stringify(file)}); export default all;` +
    named.map((name, i) => `const v${i} = all.${name}; export { v${i} as ${name} };`).join('');
};

exports.describe = (file, meta) => {
  const path = file.startsWith('/') ? file : `${host.cwd()}/${file}`;
  Object.assign(meta, { url: `file://${encodeURI(path)}`, filename: path, dirname: dirname(path) });
  Object.defineProperty(meta, 'require', { value: requireResolved });
};

// runMain returns a promise if the program is an ES module.
exports.runMain = (source) => {
  const { file, label, print, module } = internal.program;
  const name = file || label;
  source = tidy(source);
  if (print) return void console.log(host.evaluate(source, name));
  const body = !module && asCommonJS(source, name);
  if (!body) return host.compile(source, name)();
  main = newModule(file || `${host.cwd()}/${label}`);
  run(main, body);
  return undefined;
};
