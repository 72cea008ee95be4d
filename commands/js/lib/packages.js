// Finds the file that a name stands for: beside the module that asks, or in node_modules.
const dirname = (file) => file.slice(0, file.lastIndexOf('/')) || '/';

function existingFile(name) {
  try {
    return (JSON.parse(host.stat(name, true)).mode & 0o170000) === 0o100000 ? host.realpath(name) : undefined;
  } catch {
    return undefined;
  }
}

function manifestIn(dir) {
  const file = existingFile(`${dir}/package.json`);
  return file && JSON.parse(internal('fs').readFileSync(file, 'utf8').replace(/^\uFEFF/, ''));
}

function* foldersAbove(file) {
  for (let dir = file; dir !== '/'; ) yield (dir = dirname(dir));
}

// scopeOf returns the package that a file belongs to.
function scopeOf(file) {
  for (const dir of foldersAbove(file)) {
    const manifest = manifestIn(dir);
    if (manifest) return { dir, manifest };
  }
  return { manifest: {} };
}

function firstFile(base, endings) {
  for (const ending of endings) {
    const file = existingFile(base + ending);
    if (file) return file;
  }
  return undefined;
}

// TypeScript names a file by what it would be compiled to.
const asFile = (name) => firstFile(name, ['', '.js', '.json', '.ts']) ?? existingFile(name.replace(/\.([cm]?)js$/, '.$1ts'));
const asIndex = (dir) => firstFile(`${dir}/index`, ['.js', '.json', '.ts']);

function findPath(name) {
  const file = asFile(name);
  const main = !file && manifestIn(name)?.main;
  return file ?? ((main && (asFile(`${name}/${main}`) ?? asIndex(`${name}/${main}`))) || asIndex(name));
}

// choose picks among the conditions and fallbacks of an entry of "exports" or "imports".
function choose(target, condition) {
  if (Object(target) !== target) return target;
  const allowed = (key) => Array.isArray(target) || ['node', 'default', condition].includes(key);
  return Object.keys(target).filter(allowed).map((key) => choose(target[key], condition)).find((choice) => choice !== undefined);
}

function lookUp(map, name, condition) {
  if (Object.hasOwn(map, name)) return choose(map[name], condition);
  const patterns = Object.keys(map).filter((key) => key.includes('*')).sort((a, b) => b.indexOf('*') - a.indexOf('*') || b.length - a.length);
  for (const pattern of patterns) {
    const [start, end] = pattern.split('*');
    if (name.length < pattern.length || !name.startsWith(start) || !name.endsWith(end)) continue;
    return choose(map[pattern], condition)?.replaceAll('*', name.slice(start.length, name.length - end.length));
  }
  return undefined;
}

function findExport(dir, entries, subpath, condition) {
  const hasSubpaths = Object(entries) === entries && Object.keys(entries)[0]?.startsWith('.');
  const target = lookUp(hasSubpaths ? entries : { '.': entries }, subpath, condition);
  if (target) return existingFile(`${dir}/${target}`);
  const problem = subpath === '.' ? 'No "exports" main defined' : `Package subpath '${subpath}' is not defined by "exports"`;
  throw internal.error('ERR_PACKAGE_PATH_NOT_EXPORTED', `${problem} in ${dir}/package.json`);
}

function findPackage(from, name, condition) {
  const [, packageName, rest] = /^((?:@[^/]*\/)?[^/]*)(.*)$/s.exec(name);
  const scope = scopeOf(from);
  if (scope.manifest.name === packageName && scope.manifest.exports) return findExport(scope.dir, scope.manifest.exports, `.${rest}`, condition);
  const extra = (internal('process').env.NODE_PATH ?? '').split(':').filter(Boolean);
  for (const modules of [...foldersAbove(from).map((dir) => `${dir}/node_modules`), ...extra]) {
    const entries = manifestIn(`${modules}/${packageName}`)?.exports;
    const found = entries ? findExport(`${modules}/${packageName}`, entries, `.${rest}`, condition) : findPath(`${modules}/${name}`);
    if (found) return found;
  }
  return undefined;
}

// find returns a real path, or nothing. The condition is "require" or "import".
function find(from, name, condition) {
  // Node's import guesses no ending and no index, and a program that is checked here must run there too.
  const exact = internal.program.node && condition === 'import' && !/\.[cm]?ts$/.test(from);
  const findFile = exact ? existingFile : findPath;
  if (name.startsWith('/')) return findFile(name);
  if (/^\.\.?(\/|$)/.test(name)) return findFile(`${dirname(from)}/${name}`);
  if (!name.startsWith('#')) return findPackage(from, name, condition);
  const { dir, manifest } = scopeOf(from);
  const target = lookUp(manifest.imports ?? {}, name, condition);
  return target ? find(`${dir}/package.json`, target, condition) : undefined;
}

Object.assign(exports, { find, scopeOf });
