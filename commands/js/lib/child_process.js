// Children are programs of the sandbox. Each runs to its end before the call returns.
const split = (args, ...rest) => (Array.isArray(args) ? [args, ...rest] : [[], ...(args == null && rest.length ? rest : [args, ...rest])]);

const kindsOf = (stdio) => [0, 1, 2].map((fd) => {
  const kind = (Array.isArray(stdio) ? stdio[fd] : stdio) ?? 'pipe';
  if (kind === fd || kind.fd === fd) return 'inherit';
  if (['pipe', 'inherit', 'ignore'].includes(kind)) return kind;
  throw new TypeError(`This stdio[${fd}] is not supported in this sandbox: use 'pipe', 'inherit' or 'ignore'`);
});

function spawn(file, ...rest) {
  const [args, options = {}] = split(...rest);
  const run = (input) => spawnSync(file, args, { ...options, input: input.length ? input : undefined, encoding: undefined });
  return new (internal('spawn').ChildProcess)(run, kindsOf(options.stdio));
}

function spawnSync(file, ...rest) {
  const [args, options = {}] = split(...rest);
  const { cwd = '.', env = process.env, input, encoding, shell, timeout, stdio } = options;
  const kinds = kindsOf(stdio);
  const words = [file, ...args].map(String);
  const result = { status: null, signal: null, output: null, pid: 0, stdout: null, stderr: null };
  const fail = (code) => Object.assign(result, { error: Object.assign(new Error(`spawnSync ${file} ${code}`), { code, syscall: `spawnSync ${file}`, path: file }) });
  const data = input == null ? undefined : internal('buffer').toArrayBuffer(input);
  try {
    result.status = host.spawn(JSON.stringify({
      args: shell ? [typeof shell === 'string' ? shell : '/bin/sh', '-c', words.join(' ')] : words,
      env: Object.entries(env).filter(([, value]) => value !== undefined).map((pair) => pair.join('=')),
      dir: host.realpath(`${cwd}/`), stdio: data ? kinds.with(0, 'pipe') : kinds, timeout,
    }), data);
  } catch (error) {
    return fail(error.message);
  }
  [result.stdout, result.stderr] = [0, 1].map((i) => {
    const output = Buffer.from(host.captured(i));
    return kinds[i + 1] !== 'pipe' ? null : encoding && encoding !== 'buffer' ? output.toString(encoding) : output;
  });
  result.output = [null, result.stdout, result.stderr];
  return result.status < 0 ? Object.assign(fail('ETIMEDOUT'), { status: null, signal: 'SIGTERM' }) : result;
}

function failure(words, result) {
  if (result.status === 0) return null;
  return result.error ?? new Error(`Command failed: ${words.join(' ')}${result.stderr?.length ? `\n${result.stderr}` : ''}`);
}

function execFileSync(file, ...rest) {
  const [args, options = {}] = split(...rest);
  const result = spawnSync(file, args, options);
  if (!options.stdio && result.stderr?.length) process.stderr.write(result.stderr);
  const error = failure([file, ...args], result);
  const { status, signal, stdout, stderr } = result;
  if (error) throw Object.assign(error, { status, signal, stdout, stderr });
  return stdout;
}

function execFile(file, ...rest) {
  const callback = typeof rest.at(-1) === 'function' ? rest.pop() : () => {};
  const [args, options] = split(...rest);
  const run = (input) => {
    const result = spawnSync(file, args, { encoding: 'utf8', ...options, input });
    const error = failure([file, ...args], result);
    if (error && !result.error) Object.assign(error, { message: error.message + (result.stderr?.length ? '' : '\n'), code: result.status });
    setImmediate(callback, error, result.stdout ?? '', result.stderr ?? '');
    return result;
  };
  const child = new (internal('spawn').ChildProcess)(run, kindsOf()).on('error', () => {}); // the callback is told
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8');
  return child;
}

function exec(command, ...rest) {
  const callback = typeof rest.at(-1) === 'function' ? [rest.pop()] : [];
  return execFile(command, [], { shell: true, ...rest[0] }, ...callback);
}

for (const start of [exec, execFile]) {
  start[Symbol.for('nodejs.util.promisify.custom')] = (...args) => new Promise((resolve, reject) => {
    start(...args, (error, stdout, stderr) => (error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr })));
  });
}

Object.assign(exports, {
  spawn, spawnSync, exec, execFile, execFileSync,
  execSync: (command, options) => execFileSync(command, [], { shell: true, ...options }),
});
