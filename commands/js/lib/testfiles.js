// node --test, which runs each file of tests in a process of its own.
const fs = internal('fs');
const scripts = '.{js,mjs,cjs,ts,mts,cts}';
const usualNames = ['**/*.test', '**/*-test', '**/*_test', '**/test-*', '**/test', '**/test/**/*'];

function filesFor(operand) {
  const exclude = (name) => name === 'node_modules';
  if (!fs.statSync(operand, { throwIfNoEntry: false })?.isDirectory()) return fs.existsSync(operand) ? [operand] : fs.globSync(operand, { exclude });
  const names = internal('path').basename(operand) === 'test' ? ['**/*'] : usualNames;
  return fs.globSync(names.map((name) => name + scripts), { cwd: operand, exclude }).map((file) => `${operand}/${file}`);
}

exports.run = (operands) => {
  const unfound = operands.find((operand) => !filesFor(operand).length);
  if (unfound) {
    console.error(`Could not find '${internal('path').resolve(unfound)}'`);
    internal.exit(1);
  }
  const files = (operands.length ? operands : ['.']).flatMap(filesFor).map((file) => internal('path').resolve(file));
  const { namePatterns, preload } = internal.program;
  const options = [...(namePatterns ?? []).map((pattern) => `--test-name-pattern=${pattern}`), ...(preload ?? []).map((name) => `--require=${name}`)];
  const reporter = new (internal('testreport').Reporter)();
  for (const file of [...new Set(files)].sort()) {
    const started = host.elapsed();
    const child = internal('child_process').spawnSync(process.execPath, [...options, file], { encoding: 'utf8', env: { ...process.env, NODE_TEST_CONTEXT: 'child' } });
    const results = reporter.relay(`${child.stdout}\n${child.stderr}`);
    const failed = child.status !== 0;
    if (results.length && (!failed || results.some((result) => result.failed))) continue;
    const error = failed ? { message: 'test failed', text: "'test failed'" } : undefined;
    reporter.add({ name: file, failed, error, duration: host.elapsed() - started, children: [], notes: [] });
  }
  reporter.end();
};
