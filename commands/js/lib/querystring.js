function unescape(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function parse(text, separator, equals) {
  const fields = { __proto__: null };
  for (const pair of text ? text.split(separator || '&').filter(Boolean) : []) {
    const [first, ...rest] = pair.replaceAll('+', ' ').split(equals || '=');
    const [name, value] = [first, rest.join(equals || '=')].map(unescape);
    fields[name] = name in fields ? [fields[name], value].flat() : value;
  }
  return fields;
}

function stringify(fields, separator, equals) {
  const plain = (value) => encodeURIComponent(/string|number|bigint|boolean/.test(typeof value) ? value : '');
  return Object.entries(fields ?? {})
    .flatMap(([name, values]) => [values].flat().map((value) => plain(name) + (equals || '=') + plain(value)))
    .join(separator || '&');
}

Object.assign(exports, { parse, stringify, decode: parse, encode: stringify, escape: encodeURIComponent, unescape });
