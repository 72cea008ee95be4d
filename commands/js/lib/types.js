// Moves past TypeScript's types, and blanks them out. Every other character keeps its line and column.
exports.Types = class Types extends internal('tokens').Tokens {
  edits = [];

  replace(start, end, text) { this.edits.push({ start, end, text }); }

  // blank erases from start to the end of the last token, and all edits in there.
  blank(start, lead = '') {
    while (this.edits.at(-1)?.end > start) this.edits.pop();
    this.replace(start, this.previous.end, lead + this.source.slice(start + lead.length, this.previous.end).replace(/[^\n]/g, ' '));
  }

  erase(read = this.next) {
    const { start } = this.token;
    read.call(this);
    this.blank(start);
  }

  // attempt goes back to where it began, unless read returns true.
  attempt(read) {
    const [token, previous, edits] = [this.token, this.previous, this.edits.length];
    try {
      if (read()) return true;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
    Object.assign(this, { token, previous });
    this.edits.length = edits;
    return false;
  }

  output() {
    const edits = this.edits.toSorted((a, b) => a.start - b.start);
    return edits.map(({ start, text }, i) => this.source.slice(edits[i - 1]?.end ?? 0, start) + text).join('') + this.source.slice(edits.at(-1)?.end ?? 0);
  }

  annotation() {
    if (this.is(':')) this.erase(() => this.next() && this.type());
  }

  typeParameters() {
    if (this.is('<')) this.erase(this.group);
  }

  typeArguments() {
    this.expect('<');
    do this.type(); while (this.eat(',') && !this.is('>'));
    return this.expect('>');
  }

  type(conditional = true) {
    do this.#simpleType(); while (this.is('|', '&'));
    if (conditional && this.is('extends') && !this.token.newline) {
      this.next();
      this.type(false);
      this.expect('?');
      this.type();
      this.expect(':');
      this.type();
    }
  }

  #simpleType() {
    if (this.is('|', '&')) this.next();
    const startsType = () => !this.peek().newline && (this.peek().kind !== 'mark' || '([{<'.includes(this.peek().text));
    while (this.is('keyof', 'typeof', 'readonly', 'unique', 'asserts', 'abstract', 'new') && startsType()) this.next();
    if (this.is('<') || (this.is('(') && this.#atParameters())) return this.#functionType();
    if (this.is('infer') && this.peek().kind === 'name') return this.#inferred();
    if (this.is('(', '[', '{')) this.group();
    else if (this.is('`')) this.template(() => this.type());
    else this.#namedType();
    while (this.is('[') && !this.token.newline) this.group();
    if (this.is('is') && !this.token.newline && this.next()) this.type();
    return undefined;
  }

  #namedType() {
    this.eat('-');
    if (this.token.kind === 'mark') this.fail();
    if (this.next().text === 'import') this.group();
    while (this.eat('.')) this.next();
    if (this.is('<') && !this.token.newline) this.typeArguments();
  }

  #inferred() {
    this.next();
    this.next();
    this.attempt(() => this.eat('extends') && (this.type(false), true));
  }

  // atParameters tells the parameters of a function's type from a type in parentheses.
  #atParameters() {
    let found = false;
    this.attempt(() => {
      this.next();
      found = this.is(')', '...');
      if (this.is('[', '{', '(')) this.group();
      else this.next();
      found ||= this.is(':', ',', '?') || (this.is(')') && this.peek().text === '=>');
    });
    return found;
  }

  #functionType() {
    if (this.is('<')) this.group();
    this.group();
    this.expect('=>');
    this.type();
  }
};
