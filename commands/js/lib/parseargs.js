// util.parseArgs.
const refuse = (code, message) => internal.error(`ERR_PARSE_ARGS_${code}`, message, TypeError);

function* tokenize(args, options) {
  const longName = (letter) => Object.keys(options).find((name) => options[name].short === letter) ?? letter;
  const takesValue = (name) => Object.hasOwn(options, name) && options[name].type === 'string';
  for (let i = 0, ended = false; i < args.length; i++) {
    const [arg, index] = [args[i], i];
    const option = (name, rawName, attached) => {
      const value = attached ?? (takesValue(name) && i + 1 < args.length ? args[++i] : undefined);
      return { kind: 'option', name, rawName, index, value, inlineValue: value === undefined ? undefined : attached !== undefined };
    };
    if (ended || !/^-./s.test(arg)) {
      yield { kind: 'positional', index, value: arg };
    } else if (arg === '--') {
      ended = true;
      yield { kind: 'option-terminator', index };
    } else if (arg.startsWith('--')) {
      const [rawName, attached] = arg.split(/=(.*)/s);
      yield option(rawName.slice(2), rawName, attached);
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name = longName(arg[at]);
        yield option(name, `-${arg[at]}`, (takesValue(name) && arg.slice(at + 1)) || undefined);
        if (takesValue(name)) break;
      }
    }
  }
}

function check({ name, rawName, value, inlineValue }, options, allowPositionals) {
  if (!Object.hasOwn(options, name)) {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- "${rawName}"`;
    throw refuse('UNKNOWN_OPTION', `Unknown option '${rawName}'${allowPositionals ? hint : ''}`);
  }
  const { type, short } = options[name];
  const spelt = `${short ? `-${short}, ` : ''}--${name}`;
  if (type === 'string' && value === undefined) throw refuse('INVALID_OPTION_VALUE', `Option '${spelt} <value>' argument missing`);
  if (type === 'boolean' && value !== undefined) throw refuse('INVALID_OPTION_VALUE', `Option '${spelt}' does not take an argument`);
  if (!inlineValue && /^-./.test(value ?? '')) throw refuse('INVALID_OPTION_VALUE', `Option '${rawName}' argument is ambiguous.`);
}

module.exports = function parseArgs(config = {}) {
  const inFile = internal.program.file || internal.program.label === '[stdin]';
  const { args = process.argv.slice(inFile ? 2 : 1), options = {}, strict = true, allowPositionals = !strict, allowNegative } = config;
  const result = { values: { __proto__: null }, positionals: [] };
  const tokens = [...tokenize(args, options)];
  for (const token of tokens) {
    if (token.kind === 'positional') {
      if (!allowPositionals) throw refuse('UNEXPECTED_POSITIONAL', `Unexpected argument '${token.value}'. This command does not take positional arguments`);
      result.positionals.push(token.value);
    } else if (token.kind === 'option') {
      const negated = allowNegative && token.name.startsWith('no-') && !Object.hasOwn(options, token.name);
      if (negated) token.name = token.name.slice(3);
      if (strict) check(token, options, allowPositionals);
      const value = token.value ?? !negated;
      result.values[token.name] = options[token.name]?.multiple ? [...(result.values[token.name] ?? []), value] : value;
    }
  }
  for (const [name, option] of Object.entries(options)) {
    if (option.default !== undefined) result.values[name] ??= option.default;
  }
  return config.tokens ? { ...result, tokens } : result;
};
