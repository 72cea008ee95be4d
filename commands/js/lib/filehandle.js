// What fs.promises.open gives.
const fs = internal('fs');

module.exports = class FileHandle {
  constructor(fd) { this.fd = fd; }

  async read(buffer = Buffer.alloc(16384), ...rest) { return { bytesRead: fs.readSync(this.fd, buffer, ...rest), buffer }; }
  async write(buffer, ...rest) { return { bytesWritten: fs.writeSync(this.fd, buffer, ...rest), buffer }; }
  async readFile(options) { return fs.readFileSync(this.fd, options); }
  async writeFile(data, options) { fs.writeFileSync(this.fd, data, options); }
  async appendFile(data, options) { fs.writeFileSync(this.fd, data, options); }
  async stat() { return fs.fstatSync(this.fd); }
  async truncate(size) { fs.ftruncateSync(this.fd, size); }
  async sync() { fs.fsyncSync(this.fd); }
  createReadStream(options) { return fs.createReadStream(undefined, { ...options, fd: this.fd, autoClose: false }); }
  createWriteStream(options) { return fs.createWriteStream(undefined, { ...options, fd: this.fd, autoClose: false }); }
  readLines(options) { return internal('readline').createInterface(this.createReadStream(options)); }

  async close() {
    if (this.fd >= 0) fs.closeSync(this.fd);
    this.fd = -1;
  }
};
