// Moves through TypeScript's expressions, functions and classes, and blanks out the types in them.
// It checks little: the engine parses the result.
const prefixes = new Set('! ~ + - ++ -- ... typeof void delete await new'.split(' '));
const operators = /^(in|instanceof|[=!]==?|=|(\?\?|&&|\|\||\*\*|<<|[-+*/%&|^<])=?)$/;
const typeModifiers = ['public', 'private', 'protected', 'readonly', 'override', 'abstract', 'declare'];

exports.Expressions = class Expressions extends internal('types').Types {
  used = new Set(); // the names that are read as values

  sequence() {
    do this.expression(); while (this.eat(','));
  }

  // list reads items up to a closing bracket.
  list(close, item) {
    this.next();
    while (!this.eat(close)) if (!this.eat(',')) item();
  }

  // In the first branch of a conditional, a colon may end the branch, or begin an arrow's type.
  expression(inBranch = false) {
    do {
      if (this.eat('yield') && (this.token.newline || this.is(')', ']', '}', ',', ';', ':'))) return;
      if (this.previous?.text === 'yield') this.eat('*');
      if (this.#arrow(inBranch)) return;
      this.operand();
      while (this.is('as', 'satisfies') && !this.token.newline) this.erase(() => this.next() && this.type());
    } while (this.#operator());
  }

  #operator() {
    if (this.is('>')) return this.reread(/>{1,3}=?/y);
    if (!this.eat('?')) return operators.test(this.token.text) && this.next();
    this.expression(true);
    return this.expect(':');
  }

  #arrow(inBranch) {
    const body = () => (this.is('{') ? this.block() : this.expression(inBranch));
    const plain = () => this.token.kind === 'name' && this.peek().text === '=>';
    if (!this.is('(', '<', 'async') && !plain()) return false;
    let hasBody = false;
    const found = this.attempt(() => {
      if (!plain()) this.eat('async');
      if (plain()) return this.next() && this.next();
      this.typeParameters();
      this.parameters();
      const [close, typed] = [this.previous, this.is(':')];
      this.annotation();
      if (typed && this.is('=>')) this.#moveToArrow(close);
      if (!this.eat('=>')) return false;
      hasBody = typed && inBranch;
      if (hasBody) body();
      return !hasBody || this.is(':');
    });
    if (found && !hasBody) body();
    return found;
  }

  // No line may end between an arrow's parameters and the arrow, as one may have in the type.
  #moveToArrow(close) {
    const type = this.edits.at(-1);
    type.text = type.text.replace(/ $/, ')');
    this.replace(close.start, close.end, ' ');
  }

  operand() {
    while (prefixes.has(this.token.text) || this.is('<')) {
      if (this.is('<')) this.erase(this.typeArguments);
      else if (this.next().text === 'new' && this.is('.')) return this.#suffixes();
    }
    if (this.is('async') && this.peek().text === 'function') this.next();
    if (this.is('function')) this.function();
    else if (this.is('class')) this.class();
    else if (this.is('(')) this.list(')', () => this.expression());
    else if (this.is('[')) this.list(']', () => this.expression());
    else if (this.is('{')) this.list('}', () => this.#property());
    else if (this.is('`')) this.template(() => this.sequence());
    else if (this.is('/', '/=')) this.reread(/\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\/\w*/y);
    else if (this.token.kind === 'mark') this.fail(this.is('@') ? 'Decorators are not supported' : undefined);
    else this.used.add(this.next().text);
    return this.#suffixes();
  }

  #suffixes() {
    const endsArguments = () => this.is('(', '`', ')', ']', '}', ',', ';', '.', '?.', '{', 'implements') || this.token.newline;
    for (;;) {
      if (this.eat('.') || (this.eat('?.') && this.token.kind === 'name')) this.next();
      else if (this.is('(', '[')) this.list(this.is('(') ? ')' : ']', () => this.expression());
      else if (this.is('`')) this.template(() => this.sequence());
      else if (this.is('++', '--') && !this.token.newline) this.next();
      else if (this.is('!') && !this.token.newline) this.erase();
      else if (!this.is('<') || !this.attempt(() => (this.erase(this.typeArguments), endsArguments()))) return;
    }
  }

  // isModifier tells a word such as get or readonly from a member of that name.
  #isModifier(...words) {
    return this.is(...words) && (this.peek().kind !== 'mark' || '[*{'.includes(this.peek().text) || this.peek().text === '...') && this.peek().kind !== 'end';
  }

  #key() {
    while (this.#isModifier('async', 'get', 'set') || this.is('*')) this.next();
    if (this.is('[')) this.list(']', () => this.expression());
    else this.next();
  }

  #property() {
    if (this.is('...')) return this.expression();
    this.#key();
    if (this.is('(', '<')) return this.#signature() && this.block();
    if (!this.is(':')) this.used.add(this.previous.text);
    return (this.eat(':') || this.eat('=')) && this.expression();
  }

  binding() {
    if (this.is('[')) this.list(']', () => this.expression());
    else if (this.is('{')) this.list('}', () => this.#property());
    else if (this.token.kind !== 'name') this.fail();
    else this.next();
  }

  // parameters returns the names of those that declare a property too.
  parameters() {
    const properties = [];
    if (!this.is('(')) this.fail();
    this.list(')', () => {
      if (this.is('this')) return this.erase(() => this.next() && (this.annotation(), this.eat(',')));
      const before = this.token;
      while (this.#isModifier(...typeModifiers)) this.erase();
      if (this.token !== before) properties.push(this.token.text);
      this.eat('...');
      this.binding();
      if (this.is('?')) this.erase();
      this.annotation();
      if (this.eat('=')) this.expression();
      return this.is(',', ')') || this.fail();
    });
    return properties;
  }

  #signature() {
    this.typeParameters();
    const properties = this.parameters();
    this.annotation();
    return properties;
  }

  // function returns false for an overload, which has no body.
  function() {
    this.next();
    this.eat('*');
    if (this.token.kind === 'name') this.next();
    this.#signature();
    return this.is('{') && (this.block(), true);
  }

  class() {
    this.next();
    if (this.token.kind === 'name' && !this.is('extends', 'implements')) this.next();
    this.typeParameters();
    const derived = this.eat('extends');
    if (derived) this.operand();
    while (this.is('implements', ',')) this.erase(() => this.next() && this.type());
    this.expect('{');
    while (!this.eat('}')) if (!this.eat(';')) this.#member(derived);
  }

  #member(derived) {
    const { start } = this.token;
    let declared = false; // it exists only for the type checker
    while (this.#isModifier('static', ...typeModifiers)) {
      declared ||= this.is('abstract', 'declare');
      if (!this.eat('static')) this.erase();
    }
    if (this.is('{')) return this.block();
    if (this.is('@')) this.fail('Decorators are not supported');
    const indexes = this.attempt(() => this.eat('[') && this.next() && this.is(':') && (this.annotation(), this.eat(']')));
    if (!indexes) this.#key();
    if (this.is('?', '!')) this.erase();
    if (this.is('(', '<')) {
      const properties = this.#signature();
      if (this.is('{')) return properties.length ? this.#constructorBody(properties, derived) : this.block();
      declared = true;
    } else {
      this.annotation();
      if (this.eat('=')) this.expression();
    }
    return declared || indexes ? this.blank(start, ';') : this.endLine();
  }

  #constructorBody(properties, derived) {
    const assign = () => this.insert(`;${properties.map((name) => `this.${name} = ${name};`).join('')}`);
    this.next();
    if (!derived) assign();
    while (!this.is('}')) {
      const callsParent = this.is('super');
      this.statement();
      if (callsParent && derived) assign();
      derived &&= !callsParent;
    }
    this.next();
  }

  insert(text) { this.replace(this.previous.end, this.previous.end, text); }

  // endLine keeps a statement that ended in a type from running on into the next line.
  endLine() {
    if (!this.eat(';') && this.edits.at(-1)?.end === this.previous.end) this.insert(';');
  }
};
