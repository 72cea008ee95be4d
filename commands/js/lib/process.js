const process = new (internal('events'))();
const variables = Object.fromEntries((internal.program.env ?? []).map((pair) => pair.split(/=(.*)/s, 2)));

function hrtime([seconds, nanoseconds] = [0, 0]) {
  const elapsed = Math.floor(host.elapsed() * 1e6) - seconds * 1e9 - nanoseconds;
  return [Math.floor(elapsed / 1e9), elapsed % 1e9];
}
hrtime.bigint = () => BigInt(Math.floor(host.elapsed() * 1e6));

const { Reader, Writer } = internal('streams');
module.exports = Object.assign(process, {
  argv: internal.program.argv,
  execPath: internal.program.argv[0],
  env: new Proxy(variables, { set: (to, name, value) => Reflect.set(to, name, String(value)) }),
  platform: 'linux',
  arch: 'x64',
  version: 'v22.0.0',
  versions: { node: '22.0.0' },
  pid: 1,
  exitCode: undefined,
  stdin: Object.assign(new Reader(() => 0), { fd: 0 }),
  stdout: new Writer(1),
  stderr: new Writer(2),
  cwd: () => host.cwd(),
  chdir: (dir) => internal('errno').attempt('chdir', [dir], () => host.chdir(dir)),
  exit: (status) => internal.exit(status),
  nextTick: (callback, ...args) => void internal.ticks.push(() => callback(...args)),
  hrtime,
  uptime: () => host.elapsed() / 1000,
});
