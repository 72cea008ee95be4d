// Sets up the globals, runs the program and then its timers. Every other file here is
// compiled when it is first needed, and sees `host`, `internal`, `module` and `exports`.
// oxlint-disable-next-line no-unused-expressions -- the engine calls this value
(host) => {
  'use strict';
  const program = JSON.parse(host.program());
  const loaded = { __proto__: null };

  // Calling what is missing would only say "not a function", so these fail by name.
  const missing = {
    child_process: 'fork',
    console: 'Console',
    crypto: 'createSign createVerify generateKeyPair generateKeyPairSync createPublicKey createPrivateKey createSecretKey ' +
      'sign verify publicEncrypt privateDecrypt createECDH createDiffieHellman hkdf hkdfSync',
    fs: 'watch watchFile chown chownSync statfsSync',
    os: 'loadavg networkInterfaces uptime',
    process: 'cpuUsage kill umask',
    zlib: 'brotliCompress brotliCompressSync brotliDecompress brotliDecompressSync createBrotliCompress createBrotliDecompress',
  };
  const unsupported = (name) => function refuse() { throw new Error(`${name} is not supported in this sandbox`); };

  function internal(name) {
    if (!loaded[name]) {
      const module = (loaded[name] = { exports: {} });
      const source = `(function (host, internal, module, exports) {'use strict';${host.builtin(name)}\n})`;
      host.evaluate(source, `node:${name}`)(host, internal, module, module.exports);
      for (const member of missing[name]?.split(' ') ?? []) module.exports[member] = unsupported(`${name}.${member}`);
    }
    return loaded[name].exports;
  }
  internal.program = program;
  internal.unsupported = unsupported;
  internal.wrappers = new Map(); // for each CommonJS file, the columns that were put before its first line
  internal.standardStreams = []; // by descriptor, those that the program has used
  internal.error = (code, message, Kind = Error) => Object.assign(new Kind(message), { code });

  internal.aborted = (signal) => Object.assign(new Error('The operation was aborted', { cause: signal.reason }), { code: 'ABORT_ERR', name: 'AbortError' });

  // callBack does the work at once, and tells the callback later.
  internal.callBack = (callback, work) => {
    if (typeof callback !== 'function') throw internal.error('ERR_INVALID_ARG_TYPE', 'The "cb" argument must be of type function', TypeError);
    try {
      internal('timers').setImmediate(callback, null, work());
    } catch (error) {
      internal('timers').setImmediate(callback, error);
    }
  };

  // This is loaded now, since there may be no room for that on the stack when an error comes.
  Error.prepareStackTrace = internal('errors').stackOf;

  // A lazy global is an ordinary property once it has been read or assigned.
  internal.lazy = (object, name, make, enumerable = false) => {
    const settle = (value) => Object.defineProperty(object, name, { value, writable: true, configurable: true })[name];
    Object.defineProperty(object, name, { get: () => settle(make()), set: settle, configurable: true, enumerable });
  };

  const globals = {
    buffer: ['Blob', 'Buffer', 'TextEncoder', 'TextDecoder', 'atob', 'btoa'],
    url: ['URL', 'URLSearchParams'],
    fetch: ['fetch', 'Headers', 'Request', 'Response', 'AbortController', 'AbortSignal'],
    timers: ['setTimeout', 'setInterval', 'setImmediate', 'clearTimeout', 'clearInterval', 'clearImmediate', 'queueMicrotask'],
    clone: ['structuredClone'],
    date: ['Date'],
    intl: ['Intl'],
    eventtarget: ['Event', 'CustomEvent', 'EventTarget'],
  };
  internal.EngineDate = Date;
  for (const [file, names] of Object.entries(globals)) {
    for (const name of names) internal.lazy(globalThis, name, () => internal(file)[name]);
  }
  const inNodeFile = program.node && program.file;
  for (const name of ['console', 'process', 'crypto', ...(inNodeFile ? [] : ['fs', 'path', 'os', 'util', 'assert', 'child_process', 'zlib'])]) {
    internal.lazy(globalThis, name, () => internal(name));
  }
  internal.lazy(Math, 'random', () => internal('random'));
  for (const kind of [Number, BigInt]) internal.lazy(kind.prototype, 'toLocaleString', () => internal('intl').formatNumber);
  internal.lazy(String.prototype, 'localeCompare', () => internal('intl').compare);
  if (!inNodeFile) internal.lazy(globalThis, 'require', () => internal('modules').makeRequire(program.file || `${host.cwd()}/${program.label}`));
  globalThis.global = globalThis;
  globalThis.performance = { now: () => host.elapsed(), get timeOrigin() { return host.now() - host.elapsed(); } };
  for (const name of ['mark', 'measure']) performance[name] = unsupported(`performance.${name}`);
  delete globalThis.Atomics;
  delete globalThis.SharedArrayBuffer;

  if (program.tools) {
    const invoke = (name, input) => JSON.parse(host.tool(name, JSON.stringify(input) ?? 'null') || 'null');
    const tools = (names) => new Proxy(() => {}, {
      get: (_, name) => (typeof name === 'string' && name !== 'then' ? tools([...names, name]) : undefined),
      apply: (_, __, [input]) => invoke(names.join('.'), input),
    });
    globalThis.tools = tools([]);
  }

  for (const hook of ['resolve', 'load', 'describe']) host[hook] = (...args) => internal('modules')[hook](...args);
  const rejections = new Map();
  host.rejected = (promise, reason, handled) => void (handled ? rejections.delete(promise) : rejections.set(promise, reason));

  const emit = (...args) => loaded.process?.exports.emit(...args);
  let exiting = false;
  internal.exit = (status) => {
    const process = loaded.process?.exports ?? {};
    process.exitCode = status ?? process.exitCode;
    if (!exiting) {
      exiting = true;
      guard(() => emit('exit', process.exitCode ?? 0));
    }
    host.exit(Number(process.exitCode ?? 0));
  };

  function guard(task) {
    try {
      task();
    } catch (error) {
      if (!exiting && emit('uncaughtException', error)) return;
      const text = typeof error === 'string' ? error : internal('inspect').inspect(error).replace(/^\[(\w*Error\b.*)\]( \{)?$/m, '$1$2');
      host.write(2, `${error instanceof Error ? '' : 'Uncaught '}${text}\n`);
      internal.exit(1);
    }
  }

  internal.ticks = [];
  function turn(task) {
    guard(task);
    do {
      while (internal.ticks.length) internal.ticks.splice(0).forEach(guard);
      guard(host.runJobs);
      for (const [promise, reason] of internal.ticks.length ? [] : [...rejections]) {
        rejections.delete(promise);
        guard(() => {
          if (!emit('unhandledRejection', reason, promise)) throw reason;
          internal.ticks.push(() => {});
        });
      }
    } while (internal.ticks.length);
  }

  for (const file of program.envFiles ?? []) turn(() => internal('util').loadEnvFile(file));
  if (program.bootstrap) turn(() => host.evaluate(program.bootstrap, '[bootstrap]'));
  let awaiting = false;
  turn(() => {
    const running = internal('modules').runMain();
    awaiting = running !== undefined;
    running?.finally(() => (awaiting = false));
    if (running) host.runJobs(); // a module is itself a job, so other jobs come before any tick
  });
  const nextTask = () => loaded.timers?.exports.nextTask();
  for (let task = nextTask(), idle = false; task || !idle; task = nextTask()) {
    idle = !task;
    turn(task ?? (() => emit('beforeExit', loaded.process?.exports.exitCode ?? 0)));
  }
  if (awaiting) host.write(2, 'Warning: Detected unsettled top-level await\n');
  internal.exit(awaiting ? 13 : undefined);
}
