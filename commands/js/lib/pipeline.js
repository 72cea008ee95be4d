// Joins streams, waits for them and collects what they give.
const prematureClose = () => internal.error('ERR_STREAM_PREMATURE_CLOSE', 'Premature close');
const isStream = (value) => typeof value?.on === 'function';

function finished(stream, { readable = 'readableEnded' in stream, writable = 'writableEnded' in stream } = {}) {
  return new Promise((resolve, reject) => {
    const check = () => {
      if (stream.errored) reject(stream.errored);
      else if ((!readable || stream.readableEnded) && (!writable || stream.writableFinished)) resolve();
      else if (stream.closed) reject(prematureClose());
    };
    stream.on('end', check).on('finish', check).on('close', check).on('error', reject);
    check();
  });
}

// A stage is a stream, or a function from what comes before it to an iterable or a promise.
async function pipeline(...stages) {
  const { Readable } = internal('stream');
  const isOptions = Object.getPrototypeOf(stages.at(-1)) === Object.prototype;
  const { end = true, signal } = isOptions ? stages.pop() : {};
  if (stages.length === 1) [stages] = stages;
  const streams = [];
  const waits = [];
  let result;
  for (const [i, stage] of stages.entries()) {
    const [previous, last] = [streams.at(-1), i === stages.length - 1];
    const made = typeof stage === 'function' ? stage(previous ?? { signal }, { signal }) : stage;
    if (last && typeof made?.then === 'function') {
      waits.push(made.then((value) => (result = value)));
      break;
    }
    const stream = isStream(made) ? made : Readable.from(made);
    streams.push(stream);
    if (previous && stream === stage) previous.pipe(stream, { end: end || !last });
    if (last && stream !== stage) stream.resume();
    if (!stream.isStandard && (end || !last)) waits.push(finished(stream, { readable: !last || stream !== stage, writable: i > 0 && stream === stage }));
  }
  const stop = (error) => streams.forEach((stream) => stream.isStandard || stream.destroy(error));
  signal?.addEventListener('abort', () => stop(internal.aborted(signal)));
  try {
    await Promise.all(waits);
  } catch (error) {
    stop(error);
    throw error;
  }
  return result;
}

const report = (promise, callback) => promise.then(
  (value) => internal.ticks.push(() => callback(undefined, value)),
  (error) => internal.ticks.push(() => callback(error)),
);

const custom = Symbol.for('nodejs.util.promisify.custom');
const buffer = async (stream) => Buffer.concat((await Array.fromAsync(stream)).map((chunk) => Buffer.from(chunk)));

Object.assign(exports, {
  prematureClose,
  promises: { pipeline, finished },
  pipeline: Object.assign((...stages) => {
    const callback = stages.pop();
    report(pipeline(...stages), callback);
    return stages.at(-1);
  }, { [custom]: pipeline }),
  finished: Object.assign((stream, ...rest) => {
    const callback = rest.pop();
    report(finished(stream, ...rest), callback);
  }, { [custom]: finished }),
  consumers: {
    buffer,
    arrayBuffer: async (stream) => (await buffer(stream)).buffer,
    text: async (stream) => (await buffer(stream)).toString(),
    json: async (stream) => JSON.parse(await buffer(stream)),
  },
});
