// Turns the codes that the host throws into the errors of node.
const known = {
  EPERM: [1, 'operation not permitted'], ENOENT: [2, 'no such file or directory'], EIO: [5, 'i/o error'],
  EBADF: [9, 'bad file descriptor'], EACCES: [13, 'permission denied'], EEXIST: [17, 'file already exists'],
  EXDEV: [18, 'cross-device link not permitted'], ENOTDIR: [20, 'not a directory'], EISDIR: [21, 'illegal operation on a directory'],
  EINVAL: [22, 'invalid argument'], EMFILE: [24, 'too many open files'], ENOSPC: [28, 'no space left on device'],
  ESPIPE: [29, 'invalid seek'], EROFS: [30, 'read-only file system'], EPIPE: [32, 'broken pipe'],
  ENAMETOOLONG: [36, 'name too long'], ENOTEMPTY: [39, 'directory not empty'], ELOOP: [40, 'too many symbolic links encountered'],
};

exports.make = (code, syscall, [path, dest] = []) => {
  const [number, text] = known[code];
  const names = (path === undefined ? '' : ` '${path}'`) + (dest === undefined ? '' : ` -> '${dest}'`);
  const error = Object.assign(new Error(`${code}: ${text}, ${syscall}${names}`), { errno: -number, code, syscall });
  return Object.assign(error, path !== undefined && { path }, dest !== undefined && { dest });
};

exports.attempt = (syscall, paths, action) => {
  try {
    return action();
  } catch (error) {
    throw Object.hasOwn(known, error.message) ? exports.make(error.message, syscall, paths) : error;
  }
};
