const { mock } = require('node:test');
const { timers } = mock;

async function main() {
  timers.enable({ apis: ['setTimeout', 'setInterval', 'Date'], now: 1000 });
  setTimeout((word) => console.log(word, Date.now()), 300, 'late');
  setTimeout(() => console.log('early', new Date().toISOString()), 100);
  clearTimeout(setTimeout(() => console.log('never'), 50));
  const interval = setInterval(() => console.log('again'), 120);
  timers.tick(99);
  console.log('nothing yet');
  timers.tick(151);
  clearInterval(interval);
  timers.runAll();
  const waiting = require('node:timers/promises').setTimeout(60000, 'a minute');
  timers.tick(60000);
  console.log(await waiting);
  timers.setTime(5);
  console.log(Date.now());
  timers.reset();
  console.log(Date.now() > 1e12);
  try {
    timers.tick(1);
  } catch (error) {
    console.log(error.code);
  }
  setTimeout(() => console.log('real'), 1);
}
main();
