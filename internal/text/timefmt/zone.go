package timefmt

import (
	"archive/zip"
	_ "embed" // the zone database
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

// zoneinfo is the IANA time zone database (public domain) as the Go distribution
// packs it. Package time/tzdata will not do: LoadLocation asks the host first.
//
//go:generate cp $GOROOT/lib/time/zoneinfo.zip .
//go:embed zoneinfo.zip
var zoneinfo string

var database = sync.OnceValue(func() *zip.Reader {
	r, err := zip.NewReader(strings.NewReader(zoneinfo), int64(len(zoneinfo)))
	if err != nil {
		panic("timefmt: the embedded zone database is corrupt: " + err.Error())
	}
	return r
})

// Database returns the zone files, by names such as "Europe/Berlin".
func Database() fs.FS { return database() }

// named caches the database's zones only, so no script can grow it without bound.
var named sync.Map

const maxZoneText = 255

// Zone returns the zone that tz, a value of TZ, stands for: an IANA name or a
// POSIX rule such as EST5EDT. Anything else is UTC under the name that glibc gives it.
func Zone(tz string) *time.Location {
	tz = strings.TrimPrefix(tz, ":")
	if tz == "" || tz == "UTC" || len(tz) > maxZoneText {
		return time.UTC
	}
	name := strings.TrimPrefix(tz, "/usr/share/zoneinfo/")
	if loc, ok := named.Load(name); ok {
		return loc.(*time.Location)
	}
	if data, err := fs.ReadFile(database(), name); err == nil {
		if loc, err := time.LoadLocationFromTZData(name, data); err == nil {
			named.Store(name, loc)
			return loc
		}
	}
	return posixZone(tz)
}

// posixZone wraps a rule in a TZif file with no transitions, whose footer package
// time then applies to every instant.
func posixZone(rule string) *time.Location {
	name := zoneName(rule)
	header := func(types, chars int) string {
		return "TZif2" + strings.Repeat("\x00", 15+4*4) + string([]byte{0, 0, 0, byte(types), 0, 0, byte(chars >> 8), byte(chars)})
	}
	data := header(0, 0) + header(1, len(name)+1) + "\x00\x00\x00\x00\x00\x00" + name + "\x00\n" + rule + "\n"
	loc, err := time.LoadLocationFromTZData(rule, []byte(data))
	if err != nil {
		return time.UTC
	}
	return loc
}

// zoneName returns the abbreviation that starts a POSIX rule.
func zoneName(rule string) string {
	end := 0
	for end < len(rule) && chars.IsLetter(rule[end]) {
		end++
	}
	if end < 3 {
		return ""
	}
	return rule[:end]
}
