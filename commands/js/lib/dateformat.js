// Intl.DateTimeFormat, and Date's toLocale methods.
const { check, pick } = internal('intl');

const dateFields = ['weekday', 'year', 'month', 'day'];
const timeFields = ['hour', 'minute', 'second', 'fractionalSecondDigits'];
const known = [...dateFields, ...timeFields, 'dateStyle timeStyle timeZone timeZoneName hour12 hourCycle'].join(' ');
const months = 'January February March April May June July August September October November December'.split(' ');
const weekdays = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const americanZones = { E: 'Eastern', C: 'Central', M: 'Mountain', P: 'Pacific', AK: 'Alaska', A: 'Atlantic', H: 'Hawaii-Aleutian' };

const numeric = (...fields) => Object.fromEntries(fields.map((field) => [field, 'numeric']));
const dateStyles = {
  full: { ...numeric('year', 'day'), month: 'long', weekday: 'long' },
  long: { ...numeric('year', 'day'), month: 'long' },
  medium: { ...numeric('year', 'day'), month: 'short' },
  short: { ...numeric('month', 'day'), year: '2-digit' },
};
const clock = numeric('hour', 'minute', 'second');
const timeStyles = { full: { ...clock, timeZoneName: 'long' }, long: { ...clock, timeZoneName: 'short' }, medium: clock, short: numeric('hour', 'minute') };

// complete adds the fields that a style or the method implies. wanted is date, time, all or any.
function complete(options, wanted) {
  const { dateStyle, timeStyle } = options;
  if (dateStyle || timeStyle) return { ...options, ...(dateStyle && pick(dateStyles, dateStyle, 'dateStyle')), ...(timeStyle && pick(timeStyles, timeStyle, 'timeStyle')) };
  const given = { date: dateFields, time: timeFields }[wanted] ?? [...dateFields, ...timeFields];
  if (given.some((field) => options[field])) return options;
  return { ...options, ...(wanted !== 'time' && numeric('year', 'month', 'day')), ...((wanted === 'time' || wanted === 'all') && clock) };
}

const localZone = () => (host.zoneAt(process.env.TZ ?? '', 0) ? process.env.TZ : 'UTC');

function zoneAt(name, time) {
  if (name === undefined && localZone() === 'UTC') return [host.zone(time), host.zone(time) ? '' : 'UTC'];
  const found = host.zoneAt((name ?? localZone()).replace(/^utc$/i, 'UTC'), time);
  if (!found) throw new RangeError(`Invalid time zone specified: ${name}`);
  return JSON.parse(found);
}

const twoDigits = (n) => String(n % 100).padStart(2, '0');
const number = (n, style) => (style === '2-digit' ? twoDigits(n) : String(n));
const word = (name, style) => name.slice(0, pick({ long: undefined, short: 3, narrow: 1 }, style, 'month or weekday'));

function zoneName([offset, abbreviation], style) {
  const minutes = Math.abs(offset) / 6e4;
  const sign = offset < 0 ? '-' : '+';
  const shortOffset = offset ? `GMT${sign}${Math.floor(minutes / 60)}${minutes % 60 ? `:${twoDigits(minutes % 60)}` : ''}` : 'GMT';
  const [, region, season] = (offset < 0 && /^(AK|[ECMPAH])([SD])T$/.exec(abbreviation)) || [];
  const long = { UTC: 'Coordinated Universal Time', GMT: 'Greenwich Mean Time' }[abbreviation] ??
    (region && `${americanZones[region]} ${season === 'S' ? 'Standard' : 'Daylight'} Time`);
  return pick({
    short: long ? abbreviation : shortOffset,
    shortOffset,
    longOffset: offset ? `GMT${sign}${twoDigits(Math.floor(minutes / 60))}:${twoDigits(minutes % 60)}` : 'GMT',
    ...(long && { long }),
  }, style, 'timeZoneName');
}

// joined puts a literal between those of the lists of parts that are there.
const joined = (literal, ...lists) => lists.filter((list) => list?.length).flatMap((list, i) => (i ? [['literal', literal], ...list] : list));

function dateParts(date, options) {
  const part = (field, text) => options[field] && [[field, text(options[field])]];
  const year = part('year', (style) => number(date.getUTCFullYear(), style));
  const day = part('day', (style) => number(date.getUTCDate(), style));
  const weekday = part('weekday', (style) => word(weekdays[date.getUTCDay()], style));
  if (!options.month) return joined(' ', day, year, weekday);
  if (/numeric|2-digit/.test(options.month)) return joined(', ', weekday, joined('/', part('month', (style) => number(date.getUTCMonth() + 1, style)), day, year));
  const month = part('month', (style) => word(months[date.getUTCMonth()], style));
  return joined(', ', weekday, joined(day ? ', ' : ' ', joined(' ', month, day), year));
}

function timeParts(date, { hour, minute, second, fractionalSecondDigits, hour12, hourCycle }) {
  const cycle = hour12 === undefined ? hourCycle ?? 'h12' : hour12 ? 'h12' : 'h23';
  const hours = date.getUTCHours();
  const shown = pick({ h11: hours % 12, h12: hours % 12 || 12, h23: hours, h24: hours || 24 }, cycle, 'hourCycle');
  const halves = cycle < 'h23';
  const digits = joined(':',
    hour && [['hour', number(shown, halves ? hour : '2-digit')]],
    minute && [['minute', number(date.getUTCMinutes(), hour || second ? '2-digit' : 'numeric')]],
    second && [['second', number(date.getUTCSeconds(), minute ? '2-digit' : 'numeric')]]);
  const fraction = fractionalSecondDigits && [['fractionalSecond', String(date.getUTCMilliseconds()).padStart(3, '0').slice(0, fractionalSecondDigits)]];
  return joined(' ', joined('.', digits, fraction), hour && halves && [['dayPeriod', hours < 12 ? 'AM' : 'PM']]);
}

function partsOf(when, options) {
  const time = when === undefined ? host.now() : Number(when);
  if (!Number.isFinite(time)) throw new RangeError('Invalid time value');
  const zone = zoneAt(options.timeZone, time);
  const shifted = new internal.EngineDate(time + zone[0]);
  const clockParts = timeParts(shifted, options);
  const named = joined(' ', clockParts, options.timeZoneName && [['timeZoneName', zoneName(zone, options.timeZoneName)]]);
  const between = options.month === 'long' ? ' at ' : options.weekday && !options.month && !options.day ? ' ' : ', ';
  return joined(between, dateParts(shifted, options), named);
}

exports.formatter = (locale, given, wanted = 'any') => {
  const options = complete(check('DateTimeFormat', locale, given, known), wanted);
  zoneAt(options.timeZone, 0); // throws for one that is unknown
  return {
    format: (when) => partsOf(when, options).map(([, text]) => text).join(''),
    formatToParts: (when) => partsOf(when, options).map(([type, value]) => ({ type, value })),
    resolvedOptions: () => ({ locale: 'en-US', calendar: 'gregory', numberingSystem: 'latn', timeZone: localZone(), ...options }),
  };
};

exports.format = (date, locale, options, wanted) => exports.formatter(locale, options, wanted).format(date);
