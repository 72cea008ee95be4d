// Turns TypeScript into JavaScript, without checking it. Types become spaces, and enums and
// a constructor's properties become code on the same lines. It runs in the guest, so the
// run's limits bound it as they do the program.
class Statements extends internal('expressions').Expressions {
  specifiers = []; // what is imported or exported by name, which may turn out to be only a type
  typeNames = new Set();
  valueNames = new Set();

  block() {
    this.expect('{');
    while (!this.eat('}')) this.statement();
  }

  statement() {
    const { start } = this.token;
    const isType = this.#declaration();
    if (isType) this.blank(start, ';');
  }

  #followedByName() { return this.peek().kind === 'name' && !this.peek().newline; }

  // declaration reads a statement, and returns true if all of it is for the type checker.
  #declaration() {
    if (this.is('import') && !'(.'.includes(this.peek().text)) return this.#import();
    if (this.is('export')) return this.#export();
    if (this.is('type', 'interface', 'declare', 'namespace', 'module') && this.#followedByName()) return this.#typeDeclaration();
    if (this.is('abstract') && this.#followedByName()) this.erase();
    if (this.is('const') && this.peek().text === 'enum') this.erase();
    if (this.is('async') && this.peek().text === 'function') this.next();
    if (this.is('function', 'class', 'enum')) this.valueNames.add(this.peek().text);
    if (this.is('function')) return !this.function();
    if (this.is('class')) this.class();
    else if (this.is('enum')) this.#enum();
    else this.#plainStatement();
    return false;
  }

  #plainStatement() {
    if (this.is('{')) return this.block();
    if (this.is(';', 'else', 'do', 'try', 'finally')) return this.next();
    if (this.is('if', 'while', 'switch', 'for', 'catch', 'with')) return this.#head();
    if (this.eat('case')) this.expression(true);
    else if (this.token.kind === 'name' && this.peek().text === ':') this.next();
    else if (this.is('return', 'throw', 'break', 'continue')) return this.#jump();
    else return this.#simple() || this.endLine();
    return this.expect(':');
  }

  #jump() {
    this.next();
    if (!this.token.newline && !this.is(';', '}')) this.sequence();
    this.endLine();
  }

  #head() {
    const catches = this.next().text === 'catch';
    this.eat('await');
    if (catches) return this.is('(') && this.parameters();
    this.expect('(');
    while (!this.eat(')')) if (!this.eat(';') && !this.eat('of') && !this.eat('in')) this.#simple();
    return undefined;
  }

  #simple() {
    if (!this.is('const', 'let', 'var') && !(this.is('using') && this.#followedByName())) return this.sequence();
    do {
      this.next();
      this.valueNames.add(this.token.text);
      this.binding();
      if (this.is('!') && !this.token.newline) this.erase();
      this.annotation();
      if (this.eat('=')) this.expression();
    } while (this.is(','));
    return undefined;
  }

  #typeDeclaration() {
    const keyword = this.next().text;
    if (keyword === 'declare' && !this.is('global', 'module', 'namespace')) return this.#declaration() || true;
    if (keyword !== 'declare') this.typeNames.add(this.token.text);
    if (keyword === 'type') {
      this.next();
      this.typeParameters();
      this.expect('=');
      this.type();
      return true;
    }
    while (!this.is('{')) this[this.is('<') ? 'group' : 'next']();
    if (keyword === 'interface' || keyword === 'declare') return this.group() || true;
    this.next();
    while (!this.eat('}')) if (!this.eat(';') && !this.#declaration()) this.fail('A namespace that holds values is not supported');
    return true;
  }

  #enum() {
    const { start } = this.next();
    const name = this.next().text;
    this.replace(start, this.expect('{').end, `var ${name}; { const $enum = ${name} ??= {}; let $value = -1;`);
    while (!this.eat('}')) {
      const member = this.next();
      const key = member.kind === 'name' ? `'${member.text}'` : member.text;
      this.replace(member.start, member.end, this.is('=') ? '$value' : '$value++');
      if (this.eat('=')) this.expression();
      const local = member.kind === 'name' && /^[A-Z]/.test(member.text) ? `const ${member.text} = $value;` : '';
      this.insert(`; $enum[${key}] = $value; if (typeof $value === 'number') $enum[$value] = ${key}; ${local}`);
      if (this.is(',')) this.erase();
    }
  }

  #import() {
    const { start } = this.next();
    const onlyTypes = this.is('type') && !['from', ',', '='].includes(this.peek().text) && this.next();
    if (this.peek().text === '=') {
      this.replace(start, start + 'import'.length, 'const ');
      this.sequence();
      return Boolean(onlyTypes);
    }
    while (this.token.kind !== 'literal') {
      if (this.is('{')) this.#names(onlyTypes, (_, local) => !this.used.has(local));
      else if (onlyTypes) this.typeNames.add(this.next().text);
      else this.next();
    }
    this.#source();
    return Boolean(onlyTypes);
  }

  #source() {
    this.next();
    if (!this.token.newline && this.eat('with')) this.group();
  }

  #export() {
    this.next();
    const onlyTypes = this.is('type') && '{*'.includes(this.peek().text) && this.next();
    if (this.is('=')) this.fail('export = is not supported; use module.exports');
    if (this.eat('default') && !this.is('function', 'class', 'async', 'abstract', 'interface')) return this.#simple() || this.endLine();
    if (!this.is('{', '*')) return this.#declaration();
    if (this.is('{')) this.#names(onlyTypes, (name) => this.typeNames.has(name) && !this.valueNames.has(name), this.used);
    else while (!this.is('from')) this.next();
    if (this.eat('from')) this.#source();
    return Boolean(onlyTypes);
  }

  // names reads those in braces. isType is asked about each once the whole file has been read.
  #names(onlyTypes, isType, uses) {
    this.next();
    while (!this.eat('}')) {
      const { start } = this.token;
      const marked = this.is('type') && ![',', '}', 'as'].includes(this.peek().text) && this.next();
      const name = this.next().text;
      const local = this.eat('as') ? this.next().text : name;
      this.eat(',');
      if (marked || onlyTypes) this.typeNames.add(local);
      else uses?.add(name);
      if (!onlyTypes) this.specifiers.push({ start, end: this.previous.end, isType: () => marked || isType(name, local) });
    }
  }
}

exports.strip = (source, file) => {
  const parser = new Statements(source, file);
  while (parser.token.kind !== 'end') parser.statement();
  for (const { start, end, isType } of parser.specifiers) {
    if (isType()) parser.replace(start, end, source.slice(start, end).replace(/[^\n]/g, ' '));
  }
  return parser.output();
};
