const assert = require('assert');
const fs = require('fs');

const write = process.stdout.write;
let captured = '';
process.stdout.write = (text) => Boolean((captured += text));
console.log('one', { two: 2 });
process.stdout.write = write;
console.log(JSON.stringify(captured));

const throwing = () => { throw new TypeError('bad'); };
for (const expected of [undefined, 'why', TypeError, RangeError, /bad/, /good/]) {
  try {
    assert.doesNotThrow(throwing, expected);
  } catch (error) {
    console.log(error.name, JSON.stringify(error.message), error.operator);
  }
}

fs.writeFileSync('broken.json', '');
try {
  require('./broken.json');
} catch (error) {
  console.log(error.name, error.message.replace(__dirname, ''));
}

const emitter = new (require('events'))().on('removeListener', (name) => console.log('removed', name));
emitter.once('a', throwing).off('a', throwing).off('b', throwing);
assert.doesNotReject(async () => throwing()).catch((error) => console.log(JSON.stringify(error.message)));
