Object.assign(exports, {
  EOL: '\n',
  platform: () => 'linux',
  type: () => 'Linux',
  arch: () => 'x64',
  endianness: () => 'LE',
  hostname: () => 'localhost',
  homedir: () => process.env.HOME ?? '/home/user',
  tmpdir: () => process.env.TMPDIR ?? '/tmp',
  userInfo: () => ({ uid: 1000, gid: 1000, username: 'user', homedir: '/home/user', shell: '/bin/bash' }),
});
