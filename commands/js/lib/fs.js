const { attempt, make } = internal('errno');
const fs = exports;

function pathOf(name) {
  if (typeof name === 'string') return name;
  if (name instanceof Uint8Array) return name.toString();
  if (name instanceof URL) return internal('url').toPath(name);
  throw internal.error('ERR_INVALID_ARG_TYPE', `The "path" argument must be of type string or an instance of Buffer or URL. Received ${typeof name}`, TypeError);
}

// call runs a host function whose first arguments are the paths.
function call(syscall, action, paths, ...rest) {
  paths = paths.map(pathOf);
  return attempt(syscall, paths, () => action(...paths, ...rest));
}

const optionsOf = (options) => (typeof options === 'string' ? { encoding: options } : options ?? {});
const modeOf = (mode) => (typeof mode === 'string' ? parseInt(mode, 8) : mode);
const bytesOf = (data, encoding) => (typeof data === 'string' && !encoding ? data : internal('buffer').toArrayBuffer(data, encoding));

function withFile(file, flag, mode, action) {
  if (typeof file === 'number') return action(file);
  const fd = fs.openSync(file, flag, mode);
  try {
    return action(fd);
  } finally {
    host.close(fd);
  }
}

class Entry {
  #kind;
  constructor(mode) { this.#kind = mode >> 12; }
  isFile() { return this.#kind === 0o10; }
  isDirectory() { return this.#kind === 0o04; }
  isSymbolicLink() { return this.#kind === 0o12; }
  isFIFO() { return this.#kind === 0o01; }
  isCharacterDevice() { return this.#kind === 0o02; }
  isBlockDevice() { return false; }
  isSocket() { return false; }
}
class Dirent extends Entry {}
class Stats extends Entry {
  get atime() { return new Date(this.atimeMs); }
  get mtime() { return new Date(this.mtimeMs); }
  get ctime() { return new Date(this.ctimeMs); }
  get birthtime() { return this.ctime; }
  get birthtimeMs() { return this.ctimeMs; }
}

function statsOf(text) {
  const fields = JSON.parse(text);
  return Object.assign(new Stats(fields.mode), fields);
}

function stat(syscall, name, options) {
  if (options?.bigint) internal.unsupported(`The option 'bigint' of fs.${syscall}`)();
  try {
    return statsOf(call(syscall, host.stat, [name], syscall !== 'lstat' && syscall !== 'unlink'));
  } catch (error) {
    if (options?.throwIfNoEntry === false && /ENOENT|ENOTDIR/.test(error.code)) return undefined;
    throw error;
  }
}
const peek = (name) => stat('lstat', name, { throwIfNoEntry: false });

function list(dir, options, prefix, found) {
  const folders = [];
  for (const [name, mode] of JSON.parse(call('scandir', host.readdir, [dir]))) {
    const entry = Object.assign(new Dirent(mode), { name, parentPath: dir, path: dir });
    found.push(options.withFileTypes ? entry : prefix + name);
    if (options.recursive && entry.isDirectory()) folders.push(name);
  }
  for (const name of folders) list(internal('path').join(dir, name), options, `${prefix}${name}/`, found);
  return found;
}

// makeAll returns the first folder that it had to make.
function makeAll(dir, mode) {
  if (fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const parent = internal('path').dirname(dir);
  const first = parent === dir || peek(parent) ? undefined : makeAll(parent, mode);
  if (!/(^|\/)\.\.?\/*$/.test(dir)) call('mkdir', host.mkdir, [dir], mode);
  return first ?? internal('path').resolve(dir);
}

const milliseconds = (time) => (time instanceof Date ? time.getTime() : time * 1000);

const operations = {
  open: (name, flag = 'r', mode = 0o666) => call('open', host.open, [name], flag, modeOf(mode)),
  close: (fd) => attempt('close', [], () => host.close(fd)),
  read(fd, buffer, ...rest) {
    const [offset = 0, length = buffer.byteLength - offset, position] = Object(rest[0]) === rest[0] ? [rest[0].offset, rest[0].length, rest[0].position] : rest;
    const data = new Uint8Array(attempt('read', [], () => host.read(fd, Math.max(length, 0), position)));
    buffer.set(data, offset);
    return data.length;
  },
  write(fd, data, ...rest) {
    const [bytes, position] = typeof data === 'string' ? [bytesOf(data, rest[1]), rest[0]] : [bytesOf(data.subarray(rest[0] ?? 0).subarray(0, rest[1])), rest[2]];
    return attempt('write', [], () => host.write(fd, bytes, position));
  },
  readFile(file, options) {
    const { encoding, flag = 'r' } = optionsOf(options);
    const data = withFile(file, flag, undefined, (fd) => attempt('read', [], () => host.read(fd, -1)));
    if (/^utf-?8$/i.test(encoding)) return host.decode(data, 'utf8');
    return encoding ? Buffer.from(data).toString(encoding) : Buffer.from(data);
  },
  writeFile(file, data, options) {
    const { encoding, flag = 'w', mode } = optionsOf(options);
    const bytes = bytesOf(data, encoding);
    withFile(file, flag, mode, (fd) => attempt('write', [], () => host.write(fd, bytes)));
  },
  appendFile: (file, data, options) => fs.writeFileSync(file, data, { flag: 'a', ...optionsOf(options) }),
  truncate: (file, size = 0) => withFile(file, 'r+', undefined, (fd) => fs.ftruncateSync(fd, size)),
  ftruncate: (fd, size = 0) => attempt('ftruncate', [], () => host.truncate(fd, size)),
  fsync: (fd) => void fs.fstatSync(fd), // no write is deferred
  glob: (...args) => internal('glob').find(...args),
  opendir(dir, options) {
    const entries = fs.readdirSync(dir, { ...options, withFileTypes: true });
    const readSync = () => entries.shift() ?? null;
    return { path: dir, readSync, read: async () => readSync(), closeSync() {}, async close() {}, async *[Symbol.asyncIterator]() { yield* entries; } };
  },
  stat: (name, options) => stat('stat', name, options),
  lstat: (name, options) => stat('lstat', name, options),
  fstat: (fd) => statsOf(attempt('fstat', [], () => host.stat(fd))),
  access(name, wanted = 0) {
    if (wanted & ~(stat('access', name).mode >> 6) & 7) throw make('EACCES', 'access', [name]);
  },
  readdir: (dir, options) => list(pathOf(dir), optionsOf(options), '', []),
  mkdir(dir, options) {
    const { recursive, mode = 0o777 } = Object(options) === options ? options : { mode: options };
    return recursive ? makeAll(pathOf(dir), modeOf(mode)) : call('mkdir', host.mkdir, [dir], modeOf(mode));
  },
  mkdtemp(prefix) {
    const dir = prefix + host.decode(host.random(3), 'hex');
    call('mkdtemp', host.mkdir, [dir], 0o700);
    return dir;
  },
  unlink(name) {
    if (stat('unlink', name).isDirectory()) throw make('EISDIR', 'unlink', [name]);
    call('unlink', host.remove, [name]);
  },
  rmdir(dir, options) {
    if (peek(dir)?.isDirectory() === false) throw make('ENOTDIR', 'rmdir', [dir]);
    if (options?.recursive) fs.rmSync(dir, options);
    else call('rmdir', host.remove, [dir]);
  },
  rm(name, { recursive, force } = {}) {
    const info = force ? peek(name) : fs.lstatSync(name);
    if (info?.isDirectory()) {
      if (!recursive) throw internal.error('ERR_FS_EISDIR', `Path is a directory: rm returned EISDIR (is a directory) ${name}`);
      for (const entry of fs.readdirSync(name)) fs.rmSync(`${pathOf(name)}/${entry}`, { recursive });
    }
    if (info) call('rm', host.remove, [name]);
  },
  copyFile(from, to, flags = 0) {
    const { mode } = JSON.parse(call('copyfile', (source) => host.stat(source, true), [from, to]));
    fs.writeFileSync(to, fs.readFileSync(from), { flag: flags & 1 ? 'wx' : 'w', mode });
  },
  cp(from, to, options = {}) {
    const { recursive, force = true, errorOnExist, filter } = options;
    if (filter && !filter(from, to)) return;
    const info = fs.lstatSync(from);
    if (info.isDirectory()) {
      if (!recursive) throw internal.error('ERR_FS_EISDIR', `Recursive option is required to copy a directory: ${from}`);
      const names = fs.readdirSync(from);
      makeAll(to, info.mode);
      for (const name of names) fs.cpSync(`${from}/${name}`, `${to}/${name}`, options);
    } else if (force || !peek(to)) {
      makeAll(internal('path').dirname(to), 0o777);
      if (info.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
      else fs.copyFileSync(from, to);
    } else if (errorOnExist) {
      throw make('EEXIST', 'cp', [to]);
    }
  },
  rename: (from, to) => call('rename', host.rename, [from, to]),
  link: (from, to) => call('link', host.link, [from, to]),
  symlink: (target, name) => call('symlink', host.symlink, [target, name]),
  readlink: (name) => call('readlink', host.readlink, [name]),
  realpath: (name) => call('lstat', host.realpath, [name]),
  chmod: (name, mode) => call('chmod', host.setattrs, [name], modeOf(mode)),
  utimes: (name, read, written) => call('utime', host.setattrs, [name], undefined, milliseconds(read), milliseconds(written)),
};

const onDescriptors = ['close', 'read', 'write', 'fstat', 'ftruncate', 'fsync'];

// All three forms do the work at once. They differ in how they tell the result.
fs.promises = {};
for (const [name, operation] of Object.entries(operations)) {
  fs[`${name}Sync`] = operation;
  fs[name] = (...args) => internal.callBack(args.pop(), () => operation(...args));
  if (!onDescriptors.includes(name)) fs.promises[name] = (...args) => new Promise((resolve, reject) => {
    fs[name](...args, (error, value) => (error ? reject(error) : resolve(value)));
  });
}
for (const name of ['read', 'write']) {
  fs[name] = (fd, data, ...rest) => {
    const callback = rest.pop();
    internal.callBack((error, count) => callback(error, count, data), () => operations[name](fd, data, ...rest));
  };
}
fs.promises.open = async (...args) => new (internal('filehandle'))(fs.openSync(...args));
fs.promises.glob = async function* glob(...args) { yield* fs.globSync(...args); };

Object.assign(fs, {
  Stats,
  Dirent,
  constants: (fs.promises.constants = { F_OK: 0, R_OK: 4, W_OK: 2, X_OK: 1, COPYFILE_EXCL: 1 }),
  existsSync(name) {
    try {
      return Boolean(host.stat(pathOf(name), true));
    } catch {
      return false;
    }
  },
  readFileBuffer: (name) => fs.readFileSync(name).buffer,
  createReadStream: (name, options) => new (internal('filestreams').ReadStream)(name, optionsOf(options)),
  createWriteStream: (name, options) => new (internal('filestreams').WriteStream)(name, optionsOf(options)),
});
