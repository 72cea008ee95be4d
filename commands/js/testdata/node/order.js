const { EventEmitter } = require('events');
const assert = require('assert');
clearTimeout(setTimeout(() => console.log('never'), 1));
setTimeout(() => console.log('never'), 1e6).unref();
setImmediate(() => {
  let n = 0;
  const timer = setInterval(() => console.log('tick', ++n) ?? (n === 2 && clearInterval(timer)), 0);
});
Promise.resolve().then(() => console.log('promise'));
process.nextTick(() => console.log('next tick'));
process.on('unhandledRejection', (reason) => console.log('unhandled', reason));
process.on('exit', (code) => console.log('exit', code));
Promise.reject(1);
Promise.reject(2).catch(() => {});
const emitter = new EventEmitter().once('x', console.log);
console.log(emitter.emit('x', 'once'), emitter.emit('x', 'twice'));
assert.deepStrictEqual({ a: [new Set([1])] }, { a: [new Set([1])] });
assert.throws(() => assert.deepStrictEqual([1], ['1']), { code: 'ERR_ASSERTION' });
assert.throws(() => assert.strictEqual(1, 2), /1 !== 2/);
