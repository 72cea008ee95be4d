package regex

// fault is a kind of error in the dialects that descend from Perl.
type fault uint8

const (
	faultTooBig fault = iota
	faultNoTarget
	faultBadTarget
	faultCountOrder
	faultCountSize
	faultOpen
	faultClose
	faultClass
	faultRangeOrder
	faultRangeEnd
	faultClassName
	faultClassEscape
	faultReference
	faultBackslash
	faultEscape
	faultCodePoint
	faultProperty
	faultOption
	faultName
	faultDuplicate
	faultBehind
)

// TooBig is the text of the error for a Rust pattern that is too large to compile.
const TooBig = "Compiled regex exceeds size limit of 104857600 bytes."

// LiteralNewline is the text of the error that NoNewline asks for.
const LiteralNewline = `the literal '"\n"' is not allowed in a regex`

// faultTexts has the words of PCRE2, Oniguruma and the regex crate.
var faultTexts = [...][3]string{
	faultTooBig:      {"regular expression is too large", "too big regular expression", TooBig},
	faultNoTarget:    {"quantifier does not follow a repeatable item", "target of repeat operator is not specified", "repetition operator missing expression"},
	faultBadTarget:   {"quantifier does not follow a repeatable item", "target of repeat operator is invalid", ""},
	faultCountOrder:  {"numbers out of order in {} quantifier", "upper is smaller than lower in repeat range", "invalid repetition count range, the start must be <= the end"},
	faultCountSize:   {"number too big in {} quantifier", "too big number for repeat range", TooBig},
	faultOpen:        {"missing closing parenthesis", "end pattern with unmatched parenthesis", "unclosed group"},
	faultClose:       {"unmatched closing parenthesis", "unmatched close parenthesis", "unopened group"},
	faultClass:       {"missing terminating ] for character class", "premature end of char-class", "unclosed character class"},
	faultRangeOrder:  {"range out of order in character class", "empty range in char class", "invalid character class range, the start must be <= the end"},
	faultRangeEnd:    {"invalid range in character class", "char-class value at end of range", "invalid range boundary, must be a literal"},
	faultClassName:   {"unknown POSIX class name", "invalid POSIX bracket type", ""},
	faultClassEscape: {"escape sequence is invalid in character class", "", "invalid escape sequence found in character class"},
	faultReference:   {"reference to non-existent subpattern", "invalid backref number/name", "backreferences are not supported"},
	faultBackslash:   {`\ at end of pattern`, "end pattern at escape", "incomplete escape sequence, reached end of pattern prematurely"},
	faultEscape:      {`unrecognized character follows \`, "", "unrecognized escape sequence"},
	faultCodePoint:   {`character code point value in \x{} or \o{} is too large`, "invalid code point value", "hexadecimal literal is not a Unicode scalar value"},
	faultProperty:    {`unknown property after \P or \p`, "invalid character property name", "Unicode property not found"},
	faultOption:      {"unrecognized character after (? or (?-", "undefined group option", "unrecognized flag"},
	faultName:        {"syntax error in subpattern name (missing terminator?)", "invalid group name", "invalid capture group character"},
	faultDuplicate:   {"two named subpatterns have the same name (PCRE2_DUPNAMES not set)", "", "duplicate capture group name"},
	faultBehind:      {"lookbehind assertion is not fixed length", "invalid pattern in look-behind", "look-around, including look-ahead and look-behind, is not supported"},
}

// fault ends the parse, blaming the bytes from start to the current position.
func (p *parser) fault(start int, f fault) { p.failAt(start, faultTexts[f][p.syntax-Perl]) }

// faultNamed is fault where Oniguruma's message quotes a name.
func (p *parser) faultNamed(start int, f fault, quoted string) {
	if p.syntax == Onig {
		p.failAt(start, faultTexts[f][1]+" "+quoted)
	}
	p.fault(start, f)
}
