const crypto = require('crypto');
for (const encoding of ['utf8', 'hex', 'base64', 'base64url', 'latin1', 'ascii', 'utf16le']) {
  const text = Buffer.from('añ😀?>!').toString(encoding);
  console.log(encoding, JSON.stringify(text), Buffer.from(text, encoding).toString('hex'));
}
const b = Buffer.concat([Buffer.from('abc'), Buffer.alloc(4, 'xy')]);
b.writeUInt16BE(0x4142, 1);
console.log(b, b.slice(1, 3).toString(), b.indexOf('xy', 4), b.readInt32LE(0), b.equals(b), Buffer.compare(b, Buffer.from('b')), JSON.stringify(b.slice(5)));
console.log(Buffer.byteLength('é'), Buffer.from('YQ==\n', 'base64'), Buffer.from('1g', 'hex'), Buffer.alloc(52), btoa('é'), atob('6Q=='));
const decoder = new TextDecoder();
console.log(decoder.decode(new Uint8Array([0xe2, 0x82]), { stream: true }) + decoder.decode(new Uint8Array([0xac])), new TextEncoder().encode('é'));
console.log(crypto.createHash('sha256').update('a').update(Buffer.from('b')).digest('hex'), crypto.createHmac('md5', '').update('x').digest('base64'));
console.log(/^[\da-f-]{14}4[\da-f-]{21}$/.test(crypto.randomUUID()), Math.random() < 1);
