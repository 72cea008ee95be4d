// Intl, for American English. Another locale, or an option that is not here, throws.
function check(method, locale, options, known) {
  const [wanted = 'en'] = [locale ?? []].flat();
  if (!/^(en(-US)?|default)$/i.test(wanted)) throw new RangeError(`${method}: the locale '${wanted}' is not supported in this sandbox; only en-US is`);
  const unknown = Object.keys(options ?? {}).find((name) => options[name] !== undefined && !known.split(' ').includes(name));
  if (unknown) throw new RangeError(`${method}: the option '${unknown}' is not supported in this sandbox`);
  return options ?? {};
}

// pick returns what a table has for an option's value.
function pick(table, value, option) {
  if (Object.hasOwn(table, value)) return table[value];
  throw new RangeError(`The value ${value} of the option '${option}' is out of range, or is not supported in this sandbox`);
}

const order = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const punctuation = '\t\n _-,;:!?.\'"()[]{}@*/\\&#%`^+<=>|~$';
const spelledOut = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd' };

const letters = (text) => text.toLowerCase().replace(/[^a-z0-9]/g, (c) => {
  if (c >= '\u0300' && c <= '\u036f') return '';
  return punctuation.includes(c) ? String.fromCharCode(punctuation.indexOf(c)) : spelledOut[c] ?? c;
});
const cases = (text) => text.replace(/\p{M}/gu, '').replace(/./gsu, (c) => (c === c.toLowerCase() ? 'a' : 'b'));

// Letters decide first, then accents, then case.
function collator(locale, options) {
  const { numeric, sensitivity = 'variant', caseFirst, ignorePunctuation } = check('Collator', locale, options, 'numeric sensitivity caseFirst ignorePunctuation usage');
  const keys = new Map(); // a sort compares each text many times
  const keyOf = (text) => {
    if (keys.size > 50000) keys.clear();
    if (!keys.has(text)) {
      const kept = ignorePunctuation ? text.replace(/[\p{P}\s]/gu, '') : text;
      const full = (numeric ? kept.replace(/\d+/g, (n) => n.padStart(40, '0')) : kept).normalize('NFD');
      keys.set(text, { full, letters: letters(full) });
    }
    return keys.get(text);
  };
  return (first, second) => {
    const [a, b] = [keyOf(String(first)), keyOf(String(second))];
    return order(a.letters, b.letters) ||
      (/accent|variant/.test(sensitivity) && order(a.full.toLowerCase(), b.full.toLowerCase())) ||
      (/case|variant/.test(sensitivity) && order(cases(a.full), cases(b.full)) * (caseFirst === 'upper' ? -1 : 1)) || 0;
  };
}

function pluralRules(locale, options) {
  const { type } = check('PluralRules', locale, options, 'type');
  const ordinal = (n) => (Math.floor(n / 10) % 10 !== 1 && { 1: 'one', 2: 'two', 3: 'few' }[n % 10]) || 'other';
  return { select: (n) => (type === 'ordinal' ? ordinal(Math.abs(n)) : Math.abs(n) === 1 ? 'one' : 'other') };
}

function listFormat(locale, options) {
  const { type = 'conjunction', style = 'long' } = check('ListFormat', locale, options, 'type style');
  const word = pick({ conjunction: pick({ long: 'and', short: '&', narrow: '' }, style, 'style'), disjunction: 'or', unit: '' }, type, 'type');
  return {
    format([...items]) {
      if (!word || items.length < 2) return items.join(type === 'unit' && style === 'narrow' ? ' ' : ', ');
      return `${items.slice(0, -1).join(', ')}${items.length > 2 ? ',' : ''} ${word} ${items.at(-1)}`;
    },
  };
}

function relativeTimeFormat(locale, options) {
  const { numeric, style = 'long' } = check('RelativeTimeFormat', locale, options, 'numeric style');
  pick({ long: true }, style, 'style');
  const near = (unit) => ({ day: ['yesterday', 'today', 'tomorrow'], second: [null, 'now'], minute: [null, 'this minute'], hour: [null, 'this hour'] })[unit] ??
    [`last ${unit}`, `this ${unit}`, `next ${unit}`];
  return {
    format(count, units) {
      const unit = units.replace(/s$/, '');
      const amount = `${Math.abs(count).toLocaleString()} ${unit}${Math.abs(count) === 1 ? '' : 's'}`;
      return (numeric === 'auto' && near(unit)[count + 1]) || (count < 0 || Object.is(count, -0) ? `${amount} ago` : `in ${amount}`);
    },
  };
}

const Intl = { getCanonicalLocales: (locales) => [locales ?? []].flat() };
for (const [name, make] of Object.entries({
  Collator: (...args) => ({ compare: collator(...args) }),
  DateTimeFormat: (...args) => internal('dateformat').formatter(...args),
  ListFormat: listFormat,
  NumberFormat: (...args) => internal('numberformat')(...args),
  PluralRules: pluralRules,
  RelativeTimeFormat: relativeTimeFormat,
})) {
  // Some of these may be called without new.
  Intl[name] = function Formatter(locale, options) {
    return Object.assign(Object.create(Formatter.prototype), { resolvedOptions: () => ({ locale: 'en-US', ...options }) }, make(locale, options));
  };
}
Intl.Segmenter = Intl.DisplayNames = function unsupported() { internal.unsupported('Intl.Segmenter or Intl.DisplayNames')(); };

// localeCompare is called once for each step of a sort, with the same options each time.
let lastCollator = {};

Object.assign(exports, {
  Intl,
  check,
  pick,
  formatNumber: function toLocaleString(locale, options) { return internal('numberformat')(locale, options).format(this.valueOf()); },
  compare: function localeCompare(that, locale, options) {
    const key = locale || options ? JSON.stringify([locale, options]) : '';
    if (lastCollator.key !== key) lastCollator = { key, compare: collator(locale, options) };
    return lastCollator.compare(this, that);
  },
});
