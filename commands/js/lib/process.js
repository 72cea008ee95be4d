const process = new (internal('events'))();
const { program } = internal;
const variables = Object.fromEntries((program.env ?? []).map((pair) => pair.split(/=(.*)/s, 2)));

function hrtime([seconds, nanoseconds] = [0, 0]) {
  const elapsed = Math.floor(host.elapsed() * 1e6) - seconds * 1e9 - nanoseconds;
  return [Math.floor(elapsed / 1e9), elapsed % 1e9];
}
hrtime.bigint = () => BigInt(Math.floor(host.elapsed() * 1e6));

function emitWarning(warning, type = 'Warning') {
  const error = warning instanceof Error ? warning : Object.assign(new Error(warning), { name: type.type ?? type });
  internal.ticks.push(() => {
    if (!program.quiet) host.write(2, `(node:${process.pid}) ${error}\n`);
    process.emit('warning', error);
  });
}

module.exports = Object.assign(process, {
  argv: program.argv,
  argv0: program.argv[0].split('/').at(-1),
  execArgv: [],
  execPath: program.argv[0],
  env: new Proxy(variables, { set: (to, name, value) => Reflect.set(to, name, String(value)) }),
  title: 'node',
  platform: 'linux',
  arch: 'x64',
  version: 'v22.0.0',
  versions: { node: '22.0.0' },
  release: { name: 'node' },
  pid: host.pid(),
  exitCode: undefined,
  cwd: () => host.cwd(),
  chdir: (dir) => internal('errno').attempt('chdir', [dir], () => host.chdir(dir)),
  exit: (status) => internal.exit(status),
  getuid: () => 1000,
  getgid: () => 1000,
  nextTick: (callback, ...args) => void internal.ticks.push(() => callback(...args)),
  hrtime,
  uptime: () => host.elapsed() / 1000,
  memoryUsage: () => ({ rss: host.memory(), heapTotal: host.memory(), heapUsed: host.memory(), external: 0, arrayBuffers: 0 }),
  emitWarning,
});
for (const [fd, name] of ['stdin', 'stdout', 'stderr'].entries()) {
  internal.lazy(process, name, () => (internal.standardStreams[fd] = internal('filestreams').standard(fd)), true);
}
