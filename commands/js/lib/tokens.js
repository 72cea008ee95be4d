// Reads the tokens of TypeScript, one at a time. The parser says where a regular expression
// or the rest of a template begins, since only it can know.
const gap = /(?:\s|\/\/.*|\/\*[^]*?\*\/)*/y;
const kinds = Object.entries({
  name: /[#$_\p{ID_Start}][$\p{ID_Continue}]*/uy,
  literal: /\.?\d(?:[eE][+-]\d|[\w.])*|"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'/y,
  // A > always stands alone, since it may close a list of types.
  mark: /=>|\.\.\.|\?\.(?!\d)|\+\+|--|[=!]==?|(?:\?\?|&&|\|\||\*\*|<<|[-+*/%&|^<])=?|[^]/y,
});

exports.Tokens = class Tokens {
  token = { start: 0, end: 0 };
  previous;

  constructor(source, file) {
    Object.assign(this, { source, file });
    this.next();
  }

  #match(pattern, at) {
    pattern.lastIndex = at;
    return pattern.exec(this.source)?.[0];
  }

  #after({ end }) {
    const skipped = this.#match(gap, end);
    const [start, newline] = [end + skipped.length, skipped.includes('\n')];
    for (const [kind, pattern] of kinds) {
      const text = this.#match(pattern, start);
      if (text) return { kind, text, start, end: start + text.length, newline };
    }
    return { kind: 'end', text: '', start, end: start, newline: true };
  }

  peek() { return (this.token.following ??= this.#after(this.token)); }
  is(...texts) { return texts.includes(this.token.text); }
  eat(text) { return this.token.text === text && this.next(); }
  expect(text) { return this.eat(text) || this.fail(); }

  // next moves on, and returns the token that it leaves.
  next() {
    if (this.token.kind === 'end') this.fail();
    [this.previous, this.token] = [this.token, this.peek()];
    return this.previous;
  }

  // reread takes the text at the current token as a pattern says, and moves past it.
  reread(pattern) {
    const text = this.#match(pattern, this.token.start) ?? this.fail();
    this.token = { ...this.token, text, end: this.token.start + text.length, following: undefined };
    return this.next();
  }

  // template moves past one, and calls inner for each of its substitutions.
  template(inner) {
    while (!this.reread(/[`}](?:[^`\\$]|\\[^]|\$(?!\{))*(?:`|\$\{)/y).text.endsWith('`')) inner();
  }

  // group moves past brackets and all that is in them.
  group() {
    const close = { '(': ')', '[': ']', '{': '}', '<': '>' }[this.next().text];
    this.#skipTo(close);
    this.next();
  }

  #skipTo(close) {
    while (!this.is(close)) {
      if (this.is('(', '[', '{') || (close === '>' && this.is('<'))) this.group();
      else if (this.is('`')) this.template(() => this.#skipTo('}'));
      else if (this.is(')', ']', '}')) this.fail();
      else this.next();
    }
  }

  fail(problem = this.token.text ? `Unexpected token '${this.token.text}'` : 'Unexpected end of input') {
    const line = this.source.slice(0, this.token.start).split('\n').length;
    throw internal.error('ERR_INVALID_TYPESCRIPT_SYNTAX', `${problem} (${this.file}:${line})`, SyntaxError);
  }
};
