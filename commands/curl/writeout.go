package curl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/text/quote"
)

// variable is a value of -w, as text and as JSON.
type variable struct{ text, json string }

func textVariable(text string) variable {
	if text == "" {
		return variable{"", "null"}
	}
	return variable{text, quote.JSON(text)}
}

func numberVariable[T int | int64 | uint16](n T) variable {
	text := strconv.FormatInt(int64(n), 10)
	return variable{text, text}
}

func timeVariable(d time.Duration) variable {
	text := fmt.Sprintf("%.6f", d.Seconds())
	return variable{text, text}
}

func (t *transfer) variables() map[string]variable {
	times, status := t.client.times, variable{fmt.Sprintf("%03d", t.resp.status), strconv.Itoa(t.resp.status)}
	speed := func(bytes int64) variable { return numberVariable(bytes * 1e6 / max(t.total.Microseconds(), 1)) }
	message, effective, address, redirecting := "", t.url, "", time.Duration(0)
	if t.failed != nil {
		message = t.failed.text
	}
	if t.req.host != "" {
		effective = t.req.String()
	}
	if t.client.remote.IsValid() {
		address = t.client.remote.Addr().String()
	}
	if t.hops > 0 {
		redirecting = t.lastHop
	}
	return map[string]variable{
		"content_type":       textVariable(t.resp.header.get("Content-Type")),
		"errormsg":           textVariable(message),
		"exitcode":           numberVariable(t.failed.status()),
		"filename_effective": textVariable(t.out.name),
		"http_code":          status,
		"http_version":       textVariable(cmp.Or(strings.TrimSuffix(t.resp.version, ".0"), "0")),
		"method":             textVariable(t.req.method),
		"num_headers":        numberVariable(len(t.resp.header)),
		"num_redirects":      numberVariable(t.hops),
		"redirect_url":       textVariable(t.redirectURL()),
		"referer":            textVariable(t.Value("e", "")),
		"remote_ip":          textVariable(address),
		"remote_port":        numberVariable(t.client.remote.Port()),
		"response_code":      status,
		"scheme":             textVariable(strings.ToUpper(t.req.scheme)),
		"size_download":      numberVariable(t.resp.body.count),
		"size_header":        numberVariable(t.headSize),
		"size_request":       numberVariable(t.sentSize),
		"size_upload":        numberVariable(len(t.req.body)),
		"speed_download":     speed(t.resp.body.count),
		"speed_upload":       speed(int64(len(t.req.body))),
		"time_appconnect":    timeVariable(times.secure),
		"time_connect":       timeVariable(times.connect),
		"time_namelookup":    timeVariable(times.lookup),
		"time_pretransfer":   timeVariable(max(times.connect, times.secure)),
		"time_redirect":      timeVariable(redirecting),
		"time_starttransfer": timeVariable(times.firstByte),
		"time_total":         timeVariable(t.total),
		"url":                textVariable(t.url),
		"url_effective":      textVariable(effective),
		"urlnum":             numberVariable(t.number),
	}
}

// writeOut prints the format of -w.
func (t *transfer) writeOut() {
	if t.format == "" {
		return
	}
	values, emit := t.variables(), t.Out.String
	unescape := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\\`, `\\`)
	for rest := t.format; rest != ""; {
		t.Meter.Step()
		text, after, found := strings.Cut(rest, "%")
		emit(unescape.Replace(text))
		rest = after
		if !found {
			return
		}
		inner, isHeader := strings.CutPrefix(rest, "header{")
		inner, isVariable := strings.CutPrefix(inner, "{")
		if !isHeader && !isVariable {
			emit("%")
			rest = strings.TrimPrefix(rest, "%")
			continue
		}
		name, after, closed := strings.Cut(inner, "}")
		value, known := values[name]
		switch {
		case !closed:
			emit("%" + unescape.Replace(rest))
			return
		case isHeader:
			emit(t.resp.header.get(name))
		case name == "stdout":
			emit = t.Out.String
		case name == "stderr":
			emit = func(text string) { t.Eprintf("%s", text) }
		case name == "onerror" && t.failed == nil:
			return
		case name == "json":
			emit(variablesJSON(values))
		case name == "header_json":
			emit(headerJSON(t.resp.header))
		case known:
			emit(value.text)
		case name != "onerror":
			t.Errorf("unknown --write-out variable: '%s'", name)
		}
		rest = after
	}
}

func variablesJSON(values map[string]variable) string {
	var members []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		members = append(members, quote.JSON(name)+":"+values[name].json)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func headerJSON(h header) string {
	var names []string
	values := map[string][]string{}
	for _, f := range h {
		name := strings.ToLower(f.name)
		if values[name] == nil {
			names = append(names, name)
		}
		values[name] = append(values[name], quote.JSON(f.value))
	}
	for i, name := range names {
		names[i] = quote.JSON(name) + ":[" + strings.Join(values[name], ",") + "]"
	}
	return "{" + strings.Join(names, ",\n") + "\n}"
}
