// Date on the sandbox's clock and zone. The engine's own would show the host's.
const Engine = internal.EngineDate;
const proto = Engine.prototype;
const { getTime, setTime, toUTCString } = proto;
const define = (object, name, value) => Object.defineProperty(object, name, { value, writable: true, configurable: true });

const offset = (time) => (Number.isNaN(time) ? NaN : host.zone(time));
// shifted is a date whose UTC fields are the local fields of the given one.
const shifted = (date) => new Engine(getTime.call(date) + offset(getTime.call(date)));

// Around a change of offset, the one from before the change wins.
function fromLocal(local) {
  const [before, after] = [offset(local - 864e5), offset(local + 864e5)];
  return local - (offset(local - before) !== before && offset(local - after) === after ? after : before);
}

function parse(value) {
  const text = String(value).trim();
  const dateOnly = /^([+-]\d\d)?\d{4}(-\d\d){0,2}$/.test(text);
  const zoned = /\dZ\b|\b(Z|UTC?|GMT|[ECMP][SD]T)\b|:\d\d(\.\d+)?\s*([AP]M\s*)?[+-]\d/i.test(text);
  if (dateOnly || zoned) return Engine.parse(text);
  return fromLocal(Engine.parse(text + (/^[-+\d]+T/.test(text) ? 'Z' : ' GMT')));
}

// A test's mock timers may stand in for the clock.
const now = () => internal.mockNow?.() ?? host.now();

function timeOf(args) {
  if (args.length !== 1) return args.length ? fromLocal(Engine.UTC(...args)) : now();
  if (args[0] instanceof Engine) return getTime.call(args[0]);
  const value = Object(args[0]) === args[0] ? args[0].valueOf() : args[0];
  return typeof value === 'string' || Object(value) === value ? parse(value) : value;
}

function Date(...args) {
  return new.target ? Reflect.construct(Engine, [timeOf(args)], new.target) : new Date().toString();
}
Date.prototype = proto;
define(proto, 'constructor', Date);
define(Date, 'now', now);
define(Date, 'parse', parse);
define(Date, 'UTC', Engine.UTC);

for (const field of ['FullYear', 'Month', 'Date', 'Day', 'Hours', 'Minutes', 'Seconds', 'Milliseconds']) {
  const [get, set] = [proto[`getUTC${field}`], proto[`setUTC${field}`]];
  define(proto, `get${field}`, function () { return get.call(shifted(this)); });
  if (set) define(proto, `set${field}`, function (...args) { return setTime.call(this, fromLocal(set.apply(shifted(this), args))); });
}
define(proto, 'getYear', function () { return this.getFullYear() - 1900; });
define(proto, 'setYear', function (year) { return this.setFullYear(year >= 0 && year < 100 ? 1900 + year : year); });
define(proto, 'getTimezoneOffset', function () { return 0 - offset(getTime.call(this)) / 6e4; });

function dayText(date) {
  const [weekday, day, month, year] = toUTCString.call(shifted(date)).split(/,? /);
  return `${weekday} ${month} ${day} ${year}`;
}

function timeText(date) {
  const east = Math.round(offset(getTime.call(date)) / 6e4);
  const zone = (east < 0 ? '-' : '+') + String(Math.trunc(Math.abs(east) / 60) * 100 + (Math.abs(east) % 60)).padStart(4, '0');
  return `${toUTCString.call(shifted(date)).split(' ')[4]} GMT${zone}${east ? '' : ' (Coordinated Universal Time)'}`;
}

const inLocale = (parts) => (date, locale, options) => internal('dateformat').format(date, locale, options, parts);

for (const [name, format] of Object.entries({
  toDateString: dayText,
  toTimeString: timeText,
  toString: (date) => `${dayText(date)} ${timeText(date)}`,
  toLocaleDateString: inLocale('date'),
  toLocaleTimeString: inLocale('time'),
  toLocaleString: inLocale('all'),
})) {
  define(proto, name, function (...args) {
    return Number.isNaN(getTime.call(this)) ? 'Invalid Date' : format(this, ...args);
  });
}

exports.Date = Date;
