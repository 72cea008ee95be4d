for (const [text, base] of [
  ['HTTPS://User:p@ss@Example.com:443/a/./b/../c d?x=1 2#frag'], ['../x?y', 'http://h/a/b/c'], ['//other/p', 'https://h/'], ['?q', 'http://h/p?old#f'],
  ['', 'http://h/p?old#f'], ['mailto:a@b.c'], ['http://[::1]:8080'], ['file:///tmp/é'], ['postgres://u@db:5432/x'], ['nope'], ['http://'], ['http://h:99999'],
]) {
  console.log(URL.canParse(text, base) && JSON.stringify((({ href, origin, host, pathname, search }) => [href, origin, host, pathname, search])(new URL(text, base))));
}
const url = new URL('http://h/p?a=1&b=x+y&a=%C3%A9');
console.log(url.searchParams.getAll('a'), url.searchParams.get('b'));
url.searchParams.set('a', 'c&d');
url.pathname = 'new path';
url.port = 81;
url.hash = 'top';
console.log(url);
console.log(String(new URLSearchParams({ k: 'ü ~' })), Object.fromEntries(new Headers([['B', '1'], ['b', '2'], ['A', '3']])));
