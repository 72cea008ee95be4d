package liquid

import (
	"bytes"
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/osteele/liquid/filters"
	"github.com/osteele/liquid/values"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"
	"golang.org/x/mod/semver"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

type filterSet map[string]any

// AddFilter lets the library hand over its filters.
func (f filterSet) AddFilter(name string, filter any) { f[name] = filter }

// pureFilters are Liquid's own, and those of Knock's that need only their arguments.
var pureFilters = sync.OnceValue(func() filterSet {
	set := filterSet{}
	filters.AddStandardFilters(set)
	for _, name := range []string{"handle", "handleize", "inspect", "type"} { // Knock has none of these
		delete(set, name)
	}
	maps.Copy(set, filterSet{
		"json":             toJSON,
		"titlecase":        func(s string) string { return cases.Title(language.Und).String(s) },
		"md5":              func(s string) string { return fmt.Sprintf("%x", md5.Sum([]byte(s))) },
		"sha256":           func(s string) string { return jsonx.Sum([]byte(s)) },
		"hmac_sha256":      hmacSHA256,
		"base64_encode":    func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
		"base64_decode":    base64.StdEncoding.DecodeString,
		"intersect":        intersect,
		"from_markdown":    Markdown,
		"compare_versions": func(a, b string) int { return semver.Compare("v"+a, "v"+b) },
		"format_number":    formatNumber,
		"currency":         func(n float64, code, locale string) (string, error) { return formatMoney(n, code, locale, 2) },
		"rounded_currency": func(n float64, code, locale string) (string, error) { return formatMoney(n, code, locale, 0) },
		"__range":          numbersBetween,
		"__empty":          isEmpty,
		"__blank":          func(v any) bool { return v == nil || v == false || isEmpty(v) || strings.TrimSpace(text(v)) == "" },
	})
	return set
})

// scopedFilters are those that need the account or its clock.
func (s *Scope) scopedFilters() filterSet {
	set := filterSet{
		"t": s.translate, "date": s.date, "timezone": s.inZone,
		"format_date_in_locale": s.localDate, "format_datetime_in_locale": s.localDateTime,
	}
	for _, name := range []string{"user", "tenant", "object", "subscriptions"} {
		set[name] = func(id, collection string) any { return native(s.host.Load(name, id, collection)) }
	}
	return set
}

// Filters lists the filters that a template may use.
func Filters() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(pureFilters())), maps.Keys(new(Scope).scopedFilters()))
	slices.Sort(names)
	return jsonx.Filter(names, func(name string) bool { return !strings.HasPrefix(name, "__") })
}

func (s *Scope) addFilters() {
	for _, set := range []filterSet{pureFilters(), s.scopedFilters()} {
		for name, filter := range set {
			s.config.AddFilter(name, func(arguments ...any) (any, error) { return s.apply(name, filter, arguments) })
		}
	}
}

// apply charges for a filter's work before it is done.
func (s *Scope) apply(name string, filter any, arguments []any) (any, error) {
	if err := s.spend(cost(name, arguments)); err != nil {
		return nil, err
	}
	result, err := values.Call(reflect.ValueOf(filter), arguments)
	if err != nil {
		return nil, err
	}
	switch typed := result.(type) {
	case int64: // a loop's limit must be an int
		result = int(typed)
	case []string:
		result = jsonx.Map(typed, func(item string) any { return item })
	}
	return result, s.spend(size(result))
}

// cost estimates a filter's work, which for a few is the product of their arguments' sizes.
func cost(name string, arguments []any) int {
	total, last := size(arguments), arguments[len(arguments)-1]
	items, _ := arguments[0].([]any)
	switch {
	case name == "replace" && len(arguments) == 3:
		total += strings.Count(text(arguments[0]), text(arguments[1])) * size(last)
	case name == "join" && len(arguments) == 2, name == "intersect":
		total += len(items) * size(last)
	case name == "uniq":
		total += len(items) * total / 16
	case name == "split":
		total += 16 * strings.Count(text(arguments[0]), text(last))
	}
	return total
}

const maxRange = 100_000

func numbersBetween(first, last int) ([]any, error) {
	if float64(last)-float64(first) >= maxRange {
		return nil, fmt.Errorf("a range holds at most %d numbers", maxRange)
	}
	numbers := []any{}
	for i := 0; first <= last && i <= last-first; i++ {
		numbers = append(numbers, first+i)
	}
	return numbers, nil
}

func isEmpty(v any) bool {
	switch v := v.(type) {
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return v == ""
}

func toJSON(v any) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(v) != nil { // it holds an infinity
		return "null"
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func hmacSHA256(message, key string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

func intersect(a, b []any) []any {
	return jsonx.Filter(a, func(x any) bool { return slices.ContainsFunc(b, func(y any) bool { return values.Equal(x, y) }) })
}

// maxMarkdown bounds the converter, whose time and depth grow faster than its input.
const maxMarkdown = 64 << 10

var markdown = goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe()))

// Markdown converts Markdown to HTML. Any HTML in it is kept, as partials need.
func Markdown(source string) (string, error) {
	if len(source) > maxMarkdown {
		return "", errors.New("a text of Markdown holds at most 64 KiB")
	}
	var b strings.Builder
	err := markdown.Convert([]byte(source), &b)
	return strings.TrimSpace(b.String()), err
}

// translate is the filter t. A key that no translation has gives nothing.
func (s *Scope) translate(key string, rest ...any) (string, error) {
	var arguments map[string]any
	if len(rest) > 0 {
		arguments, _ = rest[len(rest)-1].(map[string]any)
	}
	found := s.host.Translation(key)
	if found.Object() != nil {
		form := map[string]string{"0": "zero", "1": "one"}[text(arguments["count"])]
		if found.Get(form).IsNull() {
			form = "other"
		}
		found = found.Get(form)
	}
	var b strings.Builder
	err := s.nested(&b, found.Str(), arguments)
	return b.String(), err
}
