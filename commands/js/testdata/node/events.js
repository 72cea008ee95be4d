const { EventEmitter, once, on } = require('events');

async function main() {
  const emitter = new EventEmitter();
  const counts = () => console.log(emitter.listenerCount('a'), emitter.listenerCount('error'));
  setTimeout(() => emitter.emit('a', 1, 2));
  console.log(await once(emitter, 'a'));
  counts();
  setTimeout(() => emitter.emit('error', new Error('first')));
  console.log(await once(emitter, 'a').catch((error) => error.message));
  counts();
  setTimeout(() => emitter.emit('a', 3));
  for await (const args of on(emitter, 'a')) {
    console.log(args);
    break;
  }
  counts();
  try {
    emitter.emit('error', new Error('nobody listens'));
  } catch (error) {
    console.log(error.message);
  }
  const controller = new AbortController();
  setTimeout(() => controller.abort());
  const aborted = once(controller.signal, 'abort');
  console.log(await once(emitter, 'a', { signal: controller.signal }).catch((error) => error.code));
  console.log((await aborted)[0].type);
  counts();
}
main();
