let indent = '';
const counts = new Map();
const timers = new Map();

// Most lines are plain words and numbers, which need no inspector.
const simple = (value) => (typeof value === 'string' ? !value.includes('%') : typeof value === 'number' && value !== 0);

function print(fd, args) {
  const text = args.every(simple) ? args.join(' ') : internal('inspect').format(...args);
  const line = `${indent ? text.replace(/^/gm, indent) : text}\n`;
  // A test may have replaced the stream's write, to capture what is printed.
  const stream = internal.standardStreams[fd];
  if (stream && Object.hasOwn(stream, 'write')) stream.write(line);
  else host.write(fd, line);
}

const widthOf = (text) => text.length + (text.match(/[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uff01-\uff60\u2705\u274c\u2b50]/g)?.length ?? 0);

function table(data, columns) {
  if (Object(data) !== data) return print(1, [data]);
  const show = (value) => internal('inspect').inspect(value, { depth: 0, breakLength: Infinity });
  const iterates = data instanceof Map || data instanceof Set;
  const entries = Object.entries(iterates ? [...data].map((item) => (data instanceof Map ? { Key: item[0], Values: item[1] } : { Values: item })) : data);
  const isRecord = ([, row]) => Object(row) === row;
  columns ??= [...new Set(entries.filter(isRecord).flatMap(([, row]) => Object.keys(row)))];
  const loose = !entries.every(isRecord);
  const rows = [[iterates ? '(iteration index)' : '(index)', ...columns, ...(loose ? ['Values'] : [])], ...entries.map(([key, row]) => [
    String(key),
    ...columns.map((name) => (Object(row) === row && Object.hasOwn(row, name) ? show(row[name]) : '')),
    ...(loose ? [Object(row) === row ? '' : show(row)] : []),
  ])];
  const widths = rows[0].map((_, i) => rows.reduce((most, row) => Math.max(most, widthOf(row[i])), 0));
  const rule = (left, middle, right) => left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const [head, ...body] = rows.map((row) => `│ ${row.map((cell, i) => cell + ' '.repeat(widths[i] - widthOf(cell))).join(' │ ')} │`);
  return print(1, [[rule('┌', '┬', '┐'), head, rule('├', '┼', '┤'), ...body, rule('└', '┴', '┘')].join('\n')]);
}

const log = (...args) => print(1, args);
const error = (...args) => print(2, args);
const timeLog = (label = 'default') => log(`${label}: ${(host.elapsed() - timers.get(label)).toFixed(3)}ms`);

Object.assign(exports, {
  log, info: log, debug: log, error, warn: error, table, timeLog, timeEnd: timeLog,
  trace: (...args) => error(`Trace: ${internal('inspect').format(...args)}`),
  dir: (value, options) => log(internal('inspect').inspect(value, options)),
  assert: (holds, ...args) => void (holds || error(`Assertion failed${args.length ? ': ' : ''}${internal('inspect').format(...args)}`)),
  count: (label = 'default') => log(`${label}: ${counts.set(label, (counts.get(label) ?? 0) + 1).get(label)}`),
  countReset: (label = 'default') => void counts.delete(label),
  time: (label = 'default') => void timers.set(label, host.elapsed()),
  group(...args) {
    if (args.length) log(...args);
    indent += '  ';
  },
  groupEnd() { indent = indent.slice(2); },
});
