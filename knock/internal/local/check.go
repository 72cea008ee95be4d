package local

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// field is a part of a resource that is being validated. The checks of a field
// that is absent or null pass, except for required.
type field struct {
	Value
	path   jsonx.Path
	errors *[]Value
}

const maxErrors = 20

func (f field) get(key string) field { return field{f.Get(key), f.path.Key(key), f.errors} }

func (f field) fail(format string, args ...any) {
	if len(*f.errors) < maxErrors {
		*f.errors = append(*f.errors, fieldError(f.path.String(), fmt.Sprintf(format, args...)))
	}
}

func (f field) blank() bool {
	return f.IsNull() || f.Kind() == ordjson.KindString && strings.TrimSpace(f.Str()) == ""
}

func (f field) required() field {
	if f.blank() {
		f.fail("can't be blank")
		f.Value = Value{}
	}
	return f
}

// is reports whether the field is there, and of the kind that it must be.
func (f field) is(kind ordjson.Kind) bool {
	if !f.IsNull() && f.Kind().String() != kind.String() {
		f.fail("is invalid; its type must be %s", kind)
		return false
	}
	return !f.IsNull()
}

func (f field) object() bool { return f.is(ordjson.KindObject) }

func (f field) boolean() { f.is(ordjson.KindTrue) }

func (f field) text() bool { return f.is(ordjson.KindString) }

func (f field) textUpTo(most int) {
	if f.text() && utf8.RuneCountInString(f.Str()) > most {
		f.fail("should be at most %d characters", most)
	}
}

// texts requires a string under each key.
func (f field) texts(keys ...string) {
	for _, key := range keys {
		f.get(key).required().text()
	}
}

func (f field) optionalTexts(keys ...string) {
	for _, key := range keys {
		f.get(key).text()
	}
}

// oneOf takes the choices in one string, separated by spaces.
func (f field) oneOf(choices string) {
	if list := strings.Fields(choices); f.text() && !slices.Contains(list, f.Str()) {
		f.fail("is invalid; want one of %s", strings.Join(list, ", "))
	}
}

func (f field) integer(least, most float64) {
	if n := f.Float(); f.is(ordjson.KindNumber) && (n != math.Trunc(n) || n < least || n > most) {
		f.fail("must be a whole number from %.0f to %.0f", least, most)
	}
}

func (f field) items() []field {
	f.is(ordjson.KindArray)
	items := make([]field, len(f.Items()))
	for i, item := range f.Items() {
		items[i] = field{item, f.path.Index(i), f.errors}
	}
	return items
}

// objects returns the items, which must be objects.
func (f field) objects() []field {
	return jsonx.Filter(f.items(), func(item field) bool { return item.required().object() })
}

func (f field) listOfText() {
	for _, item := range f.items() {
		item.required().text()
	}
}

func (f field) exactlyOne(a, b string) {
	if f.get(a).blank() && f.get(b).blank() {
		f.get(a).fail("can't be blank, unless %s is set", b)
	} else if !f.get(a).blank() && !f.get(b).blank() {
		f.get(a).fail("can't be set together with %s", b)
	}
}

// exists checks a key that refers to another resource.
func (f field) exists(found Value) bool {
	if f.text() && found.IsNull() {
		f.fail("'%s' does not exist", f.Str())
	}
	return !found.IsNull()
}

func (f field) unique(seen map[string]bool) {
	if f.Str() != "" && seen[f.Str()] {
		f.fail("'%s' has already been taken", f.Str())
	}
	seen[f.Str()] = true
}

func (f field) duration(mostDays float64) {
	if !f.object() {
		return
	}
	f.get("unit").required().oneOf("seconds minutes hours days weeks months")
	f.get("value").required().integer(0, math.MaxInt32)
	if f.Get("value").Float()*spans[f.Get("unit").Str()] > mostDays+1e-9 {
		f.fail("must be at most %.0f days", mostDays)
	}
}

// conditions checks {all: [...]}, or {any: [...]} whose items may be such groups.
func (f field) conditions() {
	if !f.object() {
		return
	}
	if len(f.Members()) > 0 {
		f.exactlyOne("all", "any")
	}
	for _, item := range f.get("all").objects() {
		item.condition("variable")
	}
	for _, item := range f.get("any").objects() {
		if item.Get("all").IsNull() {
			item.condition("variable")
		} else {
			item.conditions()
		}
	}
}

func (f field) condition(subject string) {
	f.texts(subject)
	f.get("argument").text()
	f.get("operator").required().oneOf(`equal_to not_equal_to greater_than less_than greater_than_or_equal_to less_than_or_equal_to
		contains not_contains contains_all not_contains_all is_timestamp_before is_timestamp_on_or_after is_timestamp_between is_between
		empty not_empty exists not_exists is_timestamp is_timestamp_before_now is_timestamp_on_or_after_now
		is_audience_member is_not_audience_member`)
}
