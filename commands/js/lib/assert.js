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
  if (!value) fail(message ?? 'The expression evaluated to a falsy value');
}

function compare(operator, holds, claim, sign) {
  assert[operator] = (actual, expected, message) => {
    if (!holds(actual, expected)) fail(message ?? `${claim}:\n\n${inspect(actual)} ${sign} ${inspect(expected)}\n`, { actual, expected, operator });
  };
}

for (const [name, words, holds] of [
  ['Equal', 'loosely equal', (a, b) => a == b || Object.is(a, b)],
  ['StrictEqual', 'strictly equal', Object.is],
  ['DeepEqual', 'loosely deep-equal', (a, b) => equal(a, b, false)],
  ['DeepStrictEqual', 'strictly deep-equal', (a, b) => equal(a, b, true)],
]) {
  compare(name[0].toLowerCase() + name.slice(1), holds, `Expected values to be ${words}`, '!==');
  compare(`not${name}`, (a, b) => !holds(a, b), `Expected values not to be ${words}`, '===');
}
compare('match', (text, pattern) => pattern.test(text), 'The input did not match', '!~');
compare('doesNotMatch', (text, pattern) => !pattern.test(text), 'The input was expected not to match', '~');

function expect(error, expected) {
  if (expected === undefined || typeof expected === 'string') return;
  const field = (name) => (expected[name] instanceof RegExp ? expected[name].test(error[name]) : equal(error[name], expected[name], true));
  const isClass = expected === Error || expected.prototype instanceof Error;
  const holds = expected instanceof RegExp ? expected.test(String(error))
    : typeof expected === 'function' ? (isClass ? error instanceof expected : expected(error) === true)
      : [...Object.keys(expected), ...(expected instanceof Error ? ['name', 'message'] : [])].every(field);
  if (!holds) fail(`The error is not the one expected: ${String(error)}`, { actual: error, expected });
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
    return fail('Missing expected exception.');
  },
  doesNotThrow: (task) => void task(),
  rejects: (task, expected) => settled(task).then(() => fail('Missing expected rejection.'), (error) => expect(error, expected)),
  doesNotReject: async (task) => void (await settled(task)),
});
assert.strict = Object.assign((...args) => assert(...args), assert, {
  equal: assert.strictEqual, notEqual: assert.notStrictEqual, deepEqual: assert.deepStrictEqual, notDeepEqual: assert.notDeepStrictEqual,
});
assert.strict.strict = assert.strict;
module.exports = assert;
