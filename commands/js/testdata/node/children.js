const { execSync, spawnSync, exec } = require('child_process');
console.log(execSync('echo one | tr a-z A-Z'), execSync('cat', { input: 'piped', encoding: 'utf8' }));
process.env.GREETING = 7;
const { status, stdout, stderr } = spawnSync('bash', ['-c', 'echo $GREETING $PWD; echo err >&2; exit 3'], { cwd: '/tmp', encoding: 'utf8' });
console.log(status, [stdout, stderr], spawnSync('no-such-program').error.code);
try { execSync('echo bad >&2; false', { stdio: 'pipe' }); } catch (e) { console.log(e.status, JSON.stringify(e.message)); }
execSync('echo inherited', { stdio: 'inherit' });
const late = spawnSync('sleep', ['20'], { timeout: 20 });
console.log(late.error.code, late.signal);
require('util').promisify(exec)('echo async').then(console.log);
