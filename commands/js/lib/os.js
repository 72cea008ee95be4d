Object.assign(exports, {
  EOL: '\n',
  platform: () => 'linux',
  type: () => 'Linux',
  arch: () => 'x64',
  endianness: () => 'LE',
  release: () => '6.1.0',
  availableParallelism: () => 1,
  cpus: () => [{ model: 'unknown', speed: 0 }],
  hostname: () => 'localhost',
  homedir: () => process.env.HOME ?? '/home/user',
  tmpdir: () => process.env.TMPDIR ?? '/tmp',
  userInfo: () => ({ uid: 1000, gid: 1000, username: 'user', homedir: '/home/user', shell: '/bin/bash' }),
});
