// TZ is America/New_York.
for (const text of ['2024-03-10', '2024-03-10T02:30', '2024-11-03T01:30:00', '2024-07-01T12:00:00+02:00', 'July 4, 2024 10:00', '2024-01-05 08:09:10', '1/2/2024', 'Mon, 01 Jan 2024 00:00:00 GMT', 'junk']) {
  const d = new Date(text);
  console.log(d, d.getHours(), d.getDay(), d.getTimezoneOffset(), d.toDateString(), d.toLocaleDateString(), d.toString().slice(0, 33));
}
const d = new Date(2024, 0, 31, 23);
d.setMonth(6);
console.log(d, new Date(d), d instanceof Date, JSON.stringify(d), new (class extends Date {})(0).getFullYear(), Date.now() > 0);
