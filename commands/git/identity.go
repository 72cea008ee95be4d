package git

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

type person = store.Person

const unknownIdentity = `%s identity unknown

*** Please tell me who you are.

Run

  git config --global user.email "you@example.com"
  git config --global user.name "Your Name"

to set your account's default identity.
Omit --global to set the identity only in this repository.

`

// identity returns the AUTHOR or the COMMITTER. A commit is strict about it, and a reflog is not.
func (g *git) identity(role string, strict bool) person {
	lower := strings.ToLower(role)
	part := func(name string) string {
		text := cmp.Or(g.Getenv("GIT_"+role+"_"+strings.ToUpper(name)), g.config().Get(lower+"."+name), g.config().Get("user."+name))
		return strings.Trim(strings.NewReplacer("<", "", ">", "", "\n", "").Replace(text), " \t,:;\"'\\")
	}
	p := person{Name: cmp.Or(part("name"), "user"), Email: cmp.Or(part("email"), g.Getenv("EMAIL")), When: g.now()}
	if p.Email == "" && strict {
		g.warn(unknownIdentity, role[:1]+lower[1:])
		g.die("unable to auto-detect email address")
	}
	p.Email = cmp.Or(p.Email, "user@localhost")
	if date := g.Getenv("GIT_" + role + "_DATE"); date != "" {
		p.When = g.parseDate(date)
	}
	return p
}

func (g *git) author() person    { return g.identity("AUTHOR", true) }
func (g *git) committer() person { return g.identity("COMMITTER", true) }
func (g *git) now() time.Time    { return g.Now().In(g.Zone()).Truncate(time.Second) }

// parseDate reads git's own forms of a date, and those of date -d.
func (g *git) parseDate(text string) time.Time {
	stamp, zone, _ := strings.Cut(strings.TrimPrefix(text, "@"), " ")
	if seconds, err := strconv.ParseInt(stamp, 10, 64); err == nil && (seconds > 1e8 || text[0] == '@') {
		return store.ParsePerson("<> " + stamp + " " + cmp.Or(zone, g.now().Format("-0700"))).When
	}
	for _, layout := range []string{
		"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700",
		"2006-01-02T15:04:05 Z0700", "2006-01-02 15:04:05 Z0700", "2006-01-02 15:04:05 Z07:00", "2006-01-02 15:04 Z0700",
		"Mon, 2 Jan 2006 15:04:05 -0700", defaultDate,
	} {
		if when, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return when
		}
	}
	now := g.now()
	if day, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		hour, minute, second := now.Clock() // git takes what a date leaves out from the clock.
		return time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, 0, now.Location())
	}
	words := strings.NewReplacer(".", " ", "_", " ", "midnight", "00:00", "noon", "12:00").Replace(text)
	when, ok := timefmt.Parse(g.Meter, words, now)
	if !ok {
		g.die("invalid date format: %s", text)
	}
	if when.After(now) && strings.ContainsAny(words[len(words)-1:], "syhkre") { // "2 weeks" means "2 weeks ago".
		if ago, ok := timefmt.Parse(g.Meter, words+" ago", now); ok {
			return ago
		}
	}
	return when
}

const defaultDate = "Mon Jan 2 15:04:05 2006 -0700"

// formatDate writes a time in one of the styles of --date.
func (g *git) formatDate(when time.Time, style string) string {
	name, format, _ := strings.Cut(style, ":")
	if plain, local := strings.CutSuffix(name, "local"); local {
		when, name = when.In(g.Zone()), strings.TrimSuffix(plain, "-")
		if name == "" || name == "default" {
			return when.Format(strings.TrimSuffix(defaultDate, " -0700"))
		}
	}
	switch name {
	case "", "default":
		return when.Format(defaultDate)
	case "iso", "iso8601":
		return when.Format("2006-01-02 15:04:05 -0700")
	case "iso-strict", "iso8601-strict":
		return when.Format(time.RFC3339)
	case "rfc", "rfc2822":
		return when.Format("Mon, 2 Jan 2006 15:04:05 -0700")
	case "short":
		return when.Format(time.DateOnly)
	case "unix":
		return strconv.FormatInt(when.Unix(), 10)
	case "raw":
		return fmt.Sprint(when.Unix(), when.Format(" -0700"))
	case "relative":
		return ago(g.now().Unix() - when.Unix())
	case "format":
		return timefmt.Format(g.Meter, format, when)
	}
	g.die("unknown or unsupported date format %s", style)
	return ""
}

// ago says roughly how long some seconds are.
func ago(seconds int64) string {
	rounded := func(n, unit int) int { return (n + unit/2) / unit }
	minutes := rounded(int(seconds), 60)
	hours := rounded(minutes, 60)
	days := rounded(hours, 24)
	months := rounded(days*24, 730)
	switch {
	case seconds < 0:
		return "in the future"
	case seconds < 90:
		return count(int(seconds), "second") + " ago"
	case minutes < 90:
		return count(minutes, "minute") + " ago"
	case hours < 36:
		return count(hours, "hour") + " ago"
	case days < 14:
		return count(days, "day") + " ago"
	case days < 70:
		return count(rounded(days, 7), "week") + " ago"
	case days < 365:
		return count(rounded(days, 30), "month") + " ago"
	case days < 5*365 && months%12 > 0:
		return count(months/12, "year") + ", " + count(months%12, "month") + " ago"
	}
	return count(rounded(days, 365), "year") + " ago"
}

// mapped returns a person under the name and address that .mailmap gives them.
func (g *git) mapped(p person) person {
	if g.names == nil {
		g.names = map[string]person{}
		for line := range strings.Lines(g.disk.Text(cmp.Or(g.top, g.repo.Dir) + "/.mailmap")) {
			g.kept.Alloc(len(line) + 200)
			proper := store.ParsePerson(line)
			_, rest, _ := strings.Cut(line, ">")
			used := store.ParsePerson(rest)
			if !strings.HasPrefix(line, "#") {
				g.names[strings.ToLower(used.Name+"<"+cmp.Or(used.Email, proper.Email))] = proper
			}
		}
	}
	proper := cmp.Or(g.names[strings.ToLower(p.Name+"<"+p.Email)], g.names[strings.ToLower("<"+p.Email)])
	return person{Name: cmp.Or(proper.Name, p.Name), Email: cmp.Or(proper.Email, p.Email), When: p.When}
}
