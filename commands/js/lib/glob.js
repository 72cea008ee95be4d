// Patterns of file names, for fs.glob and for finding tests.
const fs = internal('fs');
const path = internal('path');

function expandBraces(pattern) {
  const [, before, choices, after] = /^(.*)\{([^{}]*)\}(.*)$/s.exec(pattern) ?? [];
  return choices === undefined ? [pattern] : choices.split(',').flatMap((choice) => expandBraces(before + choice + after));
}

function matcher(segment) {
  const pieces = { '*': '.*', '?': '.', '[!': '[^' };
  const source = segment.replace(/\[!|[*?.+^$()|\\]/g, (piece) => pieces[piece] ?? `\\${piece}`);
  return new RegExp(`^${segment.startsWith('.') ? '' : '(?!\\.)'}${source}$`, 's');
}

function* walk(root, at, [segment, ...rest], exclude) {
  const whole = path.resolve(root, at);
  const info = fs.statSync(whole, { throwIfNoEntry: false });
  if (segment === undefined && info) yield at || '.';
  if (segment === undefined || !info?.isDirectory()) return;
  if (!/[*?[]/.test(segment)) {
    yield* walk(root, path.join(at, segment), rest, exclude);
    return;
  }
  if (segment === '**') yield* walk(root, at, rest, exclude);
  const wanted = matcher(segment);
  for (const entry of fs.readdirSync(whole, { withFileTypes: true })) {
    if (!wanted.test(entry.name) || exclude(entry.name)) continue;
    yield* walk(root, path.join(at, entry.name), segment === '**' && entry.isDirectory() ? [segment, ...rest] : rest, exclude);
  }
}

exports.find = (patterns, { cwd = '.', exclude = () => false, withFileTypes } = {}) => {
  if (withFileTypes || typeof exclude !== 'function') throw new TypeError('glob: withFileTypes and a list to exclude are not supported in this sandbox');
  const search = (pattern) => [...walk(cwd, pattern.startsWith('/') ? '/' : '', pattern.split('/').filter(Boolean), exclude)];
  return [...new Set([patterns].flat().flatMap(expandBraces).flatMap(search))];
};
