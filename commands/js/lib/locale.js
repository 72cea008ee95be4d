// The little of en-US that works without Intl. Whatever else is asked for throws.
exports.check = (method, locale, options, known) => {
  const [wanted] = [locale ?? 'en'].flat();
  if (!/^en(-US)?$/i.test(wanted ?? 'en')) throw new RangeError(`${method}: the locale '${wanted}' is not supported by js-exec`);
  const unknown = Object.keys(options ?? {}).find((name) => !known.includes(name));
  if (unknown) throw new RangeError(`${method}: the option '${unknown}' is not supported by js-exec`);
};

exports.formatNumber = function toLocaleString(locale, options) {
  exports.check('toLocaleString', locale, options, ['minimumFractionDigits', 'maximumFractionDigits']);
  const { minimumFractionDigits: least = 0, maximumFractionDigits: most = Math.max(least, 3) } = options ?? {};
  const size = Math.abs(this);
  if (!Number.isFinite(size)) return String(this).replace('Infinity', '∞');
  // Round the shortest decimal form, so that 1.005 goes up.
  const [digits, exponent] = size.toExponential().split('e');
  const scaled = Number.isInteger(size) ? BigInt(size) * 10n ** BigInt(most) : BigInt(Math.round(Number(`${digits}e${Number(exponent) + most}`)));
  const text = String(scaled).padStart(most + 1, '0');
  const whole = text.slice(0, text.length - most).replace(/\B(?=(\d{3})+$)/g, ',');
  const fraction = text.slice(text.length - most).replace(/0+$/, '').padEnd(least, '0');
  return (this < 0 ? '-' : '') + whole + (fraction && `.${fraction}`);
};

const order = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const punctuation = '\t\n _-,;:!?.\'"()[]{}@*/\\&#%`^+<=>|~$';

// Letters decide first, then accents, then case, with lower case first.
exports.compare = function localeCompare(that, locale, options) {
  exports.check('localeCompare', locale, options, ['numeric', 'sensitivity']);
  const { numeric = false, sensitivity = 'variant' } = options ?? {};
  const [a, b] = [String(this), String(that)].map((text) => (numeric ? text.replace(/\d+/g, (n) => n.padStart(40, '0')) : text).normalize('NFD'));
  const letters = (text) => text.toLowerCase().replace(/[^a-z0-9]/g, (c) => {
    if (c >= '\u0300' && c <= '\u036f') return '';
    return punctuation.includes(c) ? String.fromCharCode(punctuation.indexOf(c)) : c;
  });
  const cases = (text) => text.replace(/\p{M}/gu, '').replace(/./gsu, (c) => (c === c.toLowerCase() ? 'a' : 'b'));
  return order(letters(a), letters(b)) ||
    (/accent|variant/.test(sensitivity) ? order(a.toLowerCase(), b.toLowerCase()) : 0) ||
    (/case|variant/.test(sensitivity) ? order(cases(a), cases(b)) : 0);
};
