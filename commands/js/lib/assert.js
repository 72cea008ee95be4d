const { equal, inspect } = internal('util');

class AssertionError extends Error {
  constructor({ message, ...details }) {
    super(message);
    Object.assign(this, { name: 'AssertionError', code: 'ERR_ASSERTION' }, details);
  }
}

function fail(message = 'Failed', details) {
  throw message instanceof Error ? message : new AssertionError({ message, ...details });
}

function assert(value, message) {
  if (!value) fail(message ?? 'The expression evaluated to a falsy value', { generatedMessage: !message, actual: value, expected: true, operator: '==' });
}

const show = (value) => inspect(value, { compact: false, depth: 1000, sorted: true, breakLength: Infinity, maxArrayLength: Infinity });

// difference marks the lines that only one side has.
function difference(actual, expected) {
  const [a, b] = [actual, expected].map((value) => show(value).split('\n'));
  const primitive = Object(actual) !== actual && Object(expected) !== expected;
  if (primitive && a.length + b.length === 2 && a[0].length + b[0].length <= 12) return `\n${a} !== ${b}\n`;
  const same = (x, y) => x?.replace(/,$/, '') === y?.replace(/,$/, '');
  const lines = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const onlyActual = j === b.length || (i < a.length && !b.slice(j, j + 50).some((line) => same(a[i], line)));
    const mark = same(a[i], b[j]) ? ' ' : onlyActual ? '+' : '-';
    lines.push(`${mark} ${mark === '-' ? b[j] : a[i]}`);
    if (mark !== '-') i++;
    if (mark !== '+') j++;
  }
  return `+ actual - expected\n\n${lines.join('\n')}\n`;
}

const looselyEqual = (a, b) => a == b || Object.is(a, b);
const unequal = (words) => (actual) => `Expected "actual" ${words}:${show(actual).length > 5 ? '\n\n' : ' '}${show(actual)}`;
const matching = (words) => (text, pattern) => `The input ${words} the regular expression ${pattern}. Input:\n\n${inspect(text)}\n`;

for (const [name, holds, explain, operator = name] of [
  ['equal', looselyEqual, (a, b) => `${show(a)} == ${show(b)}`, '=='],
  ['notEqual', (a, b) => !looselyEqual(a, b), (a, b) => `${show(a)} != ${show(b)}`, '!='],
  ['strictEqual', Object.is, (a, b) => `Expected values to be strictly equal:\n${difference(a, b)}`],
  ['notStrictEqual', (a, b) => !Object.is(a, b), unequal('to be strictly unequal to')],
  ['deepEqual', (a, b) => equal(a, b, false), (a, b) => `Expected values to be loosely deep-equal:\n\n${show(a)}\n\nshould loosely deep-equal\n\n${show(b)}`],
  ['notDeepEqual', (a, b) => !equal(a, b, false), unequal('not to be loosely deep-equal to')],
  ['deepStrictEqual', (a, b) => equal(a, b, true), (a, b) => `Expected values to be strictly deep-equal:\n${difference(a, b)}`],
  ['notDeepStrictEqual', (a, b) => !equal(a, b, true), unequal('not to be strictly deep-equal to')],
  ['match', (text, pattern) => typeof text === 'string' && pattern.test(text), matching('did not match')],
  ['doesNotMatch', (text, pattern) => typeof text === 'string' && !pattern.test(text), matching('was expected to not match')],
]) {
  assert[name] = (actual, expected, message) => {
    if (!holds(actual, expected)) fail(message ?? explain(actual, expected), { generatedMessage: !message, actual, expected, operator });
  };
}

function expect(error, expected) {
  if (expected === undefined || typeof expected === 'string') return;
  const field = (name) => (expected[name] instanceof RegExp ? expected[name].test(error[name]) : equal(error[name], expected[name], true));
  const isClass = expected === Error || expected.prototype instanceof Error;
  const holds = expected instanceof RegExp ? expected.test(String(error))
    : typeof expected === 'function' ? (isClass ? error instanceof expected : expected(error) === true)
      : [...Object.keys(expected), ...(expected instanceof Error ? ['name', 'message'] : [])].every(field);
  if (!holds) fail(`The error is not the one expected: ${String(error)}`, { actual: error, expected });
}

// An error of another kind than the one named is passed on as it is.
function unwanted(error, expected, what, operator) {
  const isOther = expected instanceof RegExp ? !expected.test(String(error)) : typeof expected === 'function' && !(error instanceof expected);
  if (isOther) throw error;
  fail(`Got unwanted ${what}${typeof expected === 'string' ? `: ${expected}` : '.'}\nActual message: "${error?.message}"`, { actual: error, operator });
}

const settled = async (task) => (typeof task === 'function' ? task() : task);

Object.assign(assert, {
  AssertionError, fail, ok: assert,
  ifError: (value) => void (value == null || fail(value instanceof Error ? value : `ifError got unwanted exception: ${inspect(value)}`)),
  throws(task, expected) {
    try {
      task();
    } catch (error) {
      return expect(error, expected);
    }
    return fail('Missing expected exception.', { operator: 'throws' });
  },
  doesNotThrow(task, expected) {
    try {
      task();
    } catch (error) {
      unwanted(error, expected, 'exception', 'doesNotThrow');
    }
  },
  rejects: (task, expected) => settled(task).then(() => fail('Missing expected rejection.'), (error) => expect(error, expected)),
  doesNotReject: (task, expected) => settled(task).then(() => {}, (error) => unwanted(error, expected, 'rejection', 'doesNotReject')),
});
assert.strict = Object.assign((...args) => assert(...args), assert, {
  equal: assert.strictEqual, notEqual: assert.notStrictEqual, deepEqual: assert.deepStrictEqual, notDeepEqual: assert.notDeepStrictEqual,
});
assert.strict.strict = assert.strict;
module.exports = assert;
