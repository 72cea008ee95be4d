// Intl.NumberFormat. It rounds a number's shortest decimal form, so that 1.005 goes up.
const { check, pick } = internal('intl');

const known = 'style currency currencyDisplay currencySign unit unitDisplay notation compactDisplay signDisplay useGrouping trailingZeroDisplay ' +
  'minimumIntegerDigits minimumFractionDigits maximumFractionDigits minimumSignificantDigits maximumSignificantDigits';
const symbols = {
  USD: '$', EUR: '€', GBP: '£', JPY: '¥', INR: '₹', KRW: '₩', ILS: '₪', VND: '₫', PHP: '₱',
  AUD: 'A$', BRL: 'R$', CAD: 'CA$', CNY: 'CN¥', HKD: 'HK$', MXN: 'MX$', NZD: 'NZ$', TWD: 'NT$',
};
const currencyDigits = (code) => (/JPY|KRW|VND|CLP|ISK|PYG|UGX|XAF|XOF/.test(code) ? 0 : /BHD|JOD|KWD|OMR|TND|LYD/.test(code) ? 3 : 2);
const units = {
  byte: ' byte', kilobyte: ' kB', megabyte: ' MB', gigabyte: ' GB', terabyte: ' TB', percent: '%', celsius: '°C', fahrenheit: '°F',
  meter: ' m', kilometer: ' km', centimeter: ' cm', mile: ' mi', gram: ' g', kilogram: ' kg', liter: ' L', pound: ' lb',
  millisecond: ' ms', second: ' sec', minute: ' min', hour: ' hr', 'kilometer-per-hour': ' km/h', 'mile-per-hour': ' mph',
};
const scales = { short: ['', 'K', 'M', 'B', 'T'], long: ['', ' thousand', ' million', ' billion', ' trillion'] };

// A decimal is digits, and how many of them come before the point.
function decimalOf(size) {
  if (typeof size === 'bigint') return { digits: String(size), point: String(size).length };
  const [mantissa, exponent] = size.toExponential().split('e');
  return { digits: mantissa.replace('.', ''), point: Number(exponent) + 1 };
}

// round keeps some digits, and rounds a half away from zero.
function round({ digits, point }, kept) {
  if (kept >= digits.length) return { digits, point };
  const rounded = String(BigInt(digits.slice(0, Math.max(kept, 0))) + (digits[kept] >= '5' ? 1n : 0n));
  return rounded === '0' ? { digits: '0', point: 1 } : { digits: rounded, point: point + rounded.length - kept };
}

// precision returns how to round, and the fewest digits to show after the point.
function precision(options, decimal) {
  const { style, notation, minimumSignificantDigits, maximumSignificantDigits, minimumFractionDigits, maximumFractionDigits } = options;
  if (minimumSignificantDigits || maximumSignificantDigits) {
    return { kept: maximumSignificantDigits ?? 21, least: (point) => (minimumSignificantDigits ?? 1) - point };
  }
  const compact = notation === 'compact';
  if (compact && (minimumFractionDigits ?? maximumFractionDigits) === undefined) return { kept: Math.max(decimal.point, 2), least: () => 0 };
  const usual = style === 'currency' ? currencyDigits(options.currency) : 0;
  const least = minimumFractionDigits ?? Math.min(usual, maximumFractionDigits ?? usual);
  const most = maximumFractionDigits ?? Math.max(least, style === 'currency' || style === 'percent' ? usual : 3);
  if (least > most) throw new RangeError('maximumFractionDigits value is out of range.');
  return { kept: decimal.point + most, least: () => least };
}

function* digitParts(size, options) {
  const { style, notation = 'standard', compactDisplay = 'short', useGrouping = true, minimumIntegerDigits = 1 } = options;
  const exact = decimalOf(size);
  if (style === 'percent' && size) exact.point += 2;
  const shiftFor = pick({
    standard: () => 0,
    compact: (point) => Math.min(Math.max(Math.floor((point - 1) / 3), 0), 4) * 3,
    scientific: (point) => point - 1,
    engineering: (point) => Math.floor((point - 1) / 3) * 3,
  }, notation, 'notation');
  const scaled = (shift) => {
    const decimal = { digits: exact.digits, point: exact.point - shift };
    const { kept, least } = precision(options, decimal);
    return { ...round(decimal, kept), least, shift };
  };
  const first = scaled(shiftFor(exact.point)); // rounding may carry it into the next scale
  const { digits, point, least, shift } = scaled(shiftFor(first.point + first.shift));
  const whole = digits.slice(0, Math.max(point, 0)).padEnd(point, '0').padStart(minimumIntegerDigits, '0');
  const significant = ('0'.repeat(Math.max(-point, 0)) + digits.slice(Math.max(point, 0))).replace(/0+$/, '');
  const fraction = options.trailingZeroDisplay === 'stripIfInteger' && !significant ? '' : significant.padEnd(least(point), '0');
  const grouped = useGrouping && whole.length > (notation === 'compact' || useGrouping === 'min2' ? 4 : 3);
  for (const [i, group] of (grouped ? whole.split(/\B(?=(?:\d{3})+$)/) : [whole]).entries()) {
    if (i) yield ['group', ','];
    yield ['integer', group];
  }
  if (fraction) yield* [['decimal', '.'], ['fraction', fraction]];
  if (notation === 'compact') yield ['compact', pick(scales, compactDisplay, 'compactDisplay')[shift / 3]];
  else if (notation !== 'standard') yield* [['exponentSeparator', 'E'], ['exponentInteger', String(shift)]];
}

function currencyParts({ currency, currencyDisplay = 'symbol' }) {
  const symbol = pick({ symbol: symbols[currency], narrowSymbol: symbols[currency]?.slice(-1), code: undefined }, currencyDisplay, 'currencyDisplay');
  return symbol ? [['currency', symbol]] : [['currency', currency], ['literal', '\u00a0']];
}

function unitText({ unit, unitDisplay = 'short' }, one) {
  const short = pick(units, unit, 'unit');
  const long = { percent: ' percent', celsius: ` degree${one ? '' : 's'} Celsius`, fahrenheit: ` degree${one ? '' : 's'} Fahrenheit` }[unit] ??
    ` ${unit.replace(/^\w+/, one ? '$&' : '$&s').replaceAll('-', ' ')}`;
  return pick({ short, long }, unitDisplay, 'unitDisplay');
}

function partsOf(given, options) {
  const { style = 'decimal', signDisplay = 'auto' } = options;
  const value = typeof given === 'bigint' ? given : Number(given);
  const negative = value < 0 || Object.is(value, -0);
  const size = negative ? -value : value;
  const body = Number.isNaN(size) ? [['nan', 'NaN']] : size === Infinity ? [['infinity', '∞']] : [...digitParts(size, options)];
  const zero = body.every(([, text]) => !/[1-9∞]/.test(text));
  const signed = pick({ auto: negative, always: true, exceptZero: !zero, negative: negative && !zero, never: false }, signDisplay, 'signDisplay');
  const parts = pick({
    decimal: () => body,
    percent: () => [...body, ['percentSign', '%']],
    currency: () => [...currencyParts(options), ...body],
    unit: () => [...body, ['unit', unitText(options, size === 1)]],
  }, style, 'style')();
  if (signed && negative && options.currencySign === 'accounting') return [['literal', '('], ...parts, ['literal', ')']];
  return signed ? [negative ? ['minusSign', '-'] : ['plusSign', '+'], ...parts] : parts;
}

module.exports = (locale, given) => {
  const options = { ...check('NumberFormat', locale, given, known), currency: given?.currency?.toUpperCase() };
  if (options.style === 'currency' && !options.currency) throw new TypeError('Currency code is required with currency style.');
  return {
    format: (value) => partsOf(value, options).map(([, text]) => text).join(''),
    formatToParts: (number) => partsOf(number, options).filter(([, text]) => text).map(([type, value]) => ({ type, value })),
  };
};
