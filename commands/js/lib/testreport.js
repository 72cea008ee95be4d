// Prints the results of tests, as TAP or for people. The child that node --test runs for a
// file prints them as JSON instead, for its parent to read.
const marker = '\0test ';
const indented = (lines, by) => lines.flatMap((line) => line.split('\n')).map((line) => by + line);
const directive = ({ skip, todo }) => {
  const reason = skip || todo;
  return reason ? ` # ${skip ? 'SKIP' : 'TODO'}${reason === true ? '' : ` ${reason}`}` : '';
};

function tap(test, number) {
  const { name, suite, failed, duration, error, children, notes } = test;
  const message = error?.message.includes('\n') ? ['error: |-', ...indented([error.message], '  ')] : [`error: '${error?.message}'`];
  const frames = error?.text.split('\n').filter((line) => /^\s+at /.test(line)).map((line) => line.replace(/^\s+at | \{$/g, '')) ?? [];
  const details = [`duration_ms: ${duration}`, suite && "type: 'suite'", ...(error ? [
    ...message, `code: '${error.code ?? 'ERR_TEST_FAILURE'}'`, error.name && `name: '${error.name}'`, ...(error.comparison ?? []),
    frames.length && 'stack: |-', ...indented(frames, '  '),
  ] : [])];
  return [
    `# Subtest: ${name}`,
    ...(children.length ? indented([...children.flatMap((child, i) => tap(child, i + 1)), `1..${children.length}`], '    ') : []),
    `${failed ? 'not ok' : 'ok'} ${number} - ${name}${directive(test)}`,
    ...indented(['---', ...details.filter(Boolean), '...'], '  '),
    ...notes.map((note) => `# ${note}`),
  ];
}

const specLine = (test) => `${test.skip ? '﹣' : test.failed ? '✖' : '✔'} ${test.name} (${test.duration}ms)${directive(test)}`;
const spec = (test) => [
  ...(test.children.length ? [`▶ ${test.name}`, ...indented(test.children.flatMap(spec), '  ')] : []),
  specLine(test),
  ...test.notes.map((note) => `ℹ ${note}`),
];

const flatten = (tests) => tests.flatMap((test) => [test, ...flatten(test.children)]);
const print = (lines) => host.write(1, `${lines.join('\n')}\n`);

exports.Reporter = class Reporter {
  #style = process.env.NODE_TEST_CONTEXT ? 'child' : internal.program.reporter || 'tap';
  #results = [];
  #begun = false;

  #print(lines) {
    print(this.#style === 'tap' && !this.#begun ? ['TAP version 13', ...lines] : lines);
    this.#begun = true;
  }

  add(result) {
    this.#results.push(result);
    this.#print({ tap, spec, child: () => [marker + JSON.stringify(result)] }[this.#style](result, this.#results.length));
  }

  // relay reports what a child printed, and returns the results that were in it.
  relay(output) {
    const before = this.#results.length;
    for (const line of output.split('\n')) {
      const [text, result] = line.split(marker);
      if (text) this.#print([this.#style === 'tap' ? `# ${text}` : text]);
      if (result) this.add(JSON.parse(result));
    }
    return this.#results.slice(before);
  }

  end() {
    const all = flatten(this.#results);
    const tests = all.filter((test) => !test.suite);
    const count = (holds) => tests.filter(holds).length;
    const failures = all.filter((test) => test.failed && !test.todo);
    if (failures.length) process.exitCode = 1;
    if (this.#style === 'child') return;
    const totals = Object.entries({
      tests: tests.length,
      suites: all.length - tests.length,
      pass: count((test) => !test.failed && !test.skip && !test.todo),
      fail: count((test) => failures.includes(test)),
      cancelled: 0,
      skipped: count((test) => test.skip),
      todo: count((test) => test.todo && !test.skip),
      duration_ms: host.elapsed(),
    }).map(([name, value]) => `${this.#style === 'tap' ? '#' : 'ℹ'} ${name} ${value}`);
    if (this.#style === 'tap') return void this.#print([`1..${this.#results.length}`, ...totals]);
    const details = failures.filter((test) => !test.children.some((child) => child.failed)).flatMap((test) => ['', specLine(test), ...indented([test.error.text], '  ')]);
    this.#print([...totals, ...(details.length ? ['', '✖ failing tests:', ...details] : [])]);
  }
};
