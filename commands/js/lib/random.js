// Math.random, from the sandbox's source of randomness.
let pool = new Uint32Array(0);
let used = 0;

module.exports = function random() {
  if (used === pool.length) [pool, used] = [new Uint32Array(host.random(4096)), 0];
  return ((pool[used++] >>> 11) * 2 ** 32 + pool[used++]) / 2 ** 53;
};
