package sys

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

const glibc = " (Debian GLIBC 2.36) 2.36"

var getentSpec = &tool.Spec{
	Name: "getent", Summary: "Print entries of /etc/passwd or /etc/group, by name or number.", Usage: "passwd|group [KEY]...",
	Version: "getent" + glibc, UsageStatus: 64, Notes: "Not supported: the other databases, such as hosts", Run: getent,
}

func getent(c *tool.Call) (status int) {
	if len(c.Operands) == 0 {
		c.Errorf("wrong number of arguments")
		c.Out.Line("Try `getent --help' or `getent --usage' for more information.")
		return 1
	}
	database, keys := c.Operands[0], c.Operands[1:]
	if database != "passwd" && database != "group" {
		return c.Errorf("the database '%s' is not supported", database)
	}
	entries, _ := c.ReadFile("/etc/" + database) // a missing file has no entries
	if len(keys) == 0 {
		c.Out.Bytes(entries)
	}
	for _, key := range keys {
		if entry, ok := findEntry(c, string(entries), key); ok {
			c.Out.Line(entry)
		} else {
			status = 2
		}
	}
	return status
}

func findEntry(c *tool.Call, entries, key string) (string, bool) {
	for line := range strings.SplitSeq(entries, "\n") {
		c.Meter.Check()
		if fields := strings.SplitN(line, ":", 4); len(fields) == 4 && (fields[0] == key || fields[2] == key) {
			return line, true
		}
	}
	return "", false
}

var localeSpec = &tool.Spec{
	Name: "locale", Summary: "Print the locale's settings, or its character set.", Usage: "[-a | charmap]", Version: "locale" + glibc, UsageStatus: 64, Run: locale,
	Options: []tool.Option{{Spec: "-a, --all-locales", Help: "list the locales"}, {Spec: "-k, --keyword-name", Help: tool.Unsupported}},
	Notes:   "Not supported: keywords other than charmap",
}

func locale(c *tool.Call) int {
	switch {
	case c.Has("a"):
		c.Out.String("C\nC.utf8\nPOSIX\n")
	case slices.Equal(c.Operands, []string{"charmap"}) && c.UTF8():
		c.Out.Line("UTF-8")
	case slices.Equal(c.Operands, []string{"charmap"}):
		c.Out.Line("ANSI_X3.4-1968")
	case len(c.Operands) > 0:
		return c.Errorf("keywords other than charmap are not supported")
	default:
		all, lang := c.Getenv("LC_ALL"), c.Getenv("LANG")
		c.Out.Printf("LANG=%s\nLANGUAGE=%s\n", lang, c.Getenv("LANGUAGE"))
		for category := range strings.FieldsSeq("CTYPE NUMERIC TIME COLLATE MONETARY MESSAGES PAPER NAME ADDRESS TELEPHONE MEASUREMENT IDENTIFICATION") {
			value := c.Getenv("LC_" + category)
			if value == "" || all != "" { // quotes mark a value that is implied
				value = `"` + cmp.Or(all, lang, "POSIX") + `"`
			}
			c.Out.Printf("LC_%s=%s\n", category, value)
		}
		c.Out.Line("LC_ALL=" + all)
	}
	return 0
}

var uuidgenSpec = &tool.Spec{
	Name: "uuidgen", Summary: "Print a new UUID.", Usage: "[OPTION]...", Version: "uuidgen" + utilLinux, Run: uuidgen,
	Options: []tool.Option{
		{Spec: "-r, --random", Help: "make it of random bits (the default)"},
		{Spec: "-m, --md5", Help: "make it of the MD5 of a namespace and a name"},
		{Spec: "-s, --sha1", Help: "make it of their SHA-1"},
		{Spec: "-n, --namespace=UUID", Help: "the namespace, or @dns, @url, @oid or @x500"},
		{Spec: "-N, --name=NAME", Help: "the name"},
		{Spec: "-t, --time", Help: tool.Unsupported},
		{Spec: "-x, --hex", Help: tool.Unsupported},
	},
}

func uuidgen(c *tool.Call) int {
	atMost(c, 0)
	kind := c.Last("r", "m", "s")
	if hashed := kind == "m" || kind == "s"; hashed != c.Has("n") || hashed != c.Has("N") {
		return c.UsageError("--namespace, --name and one of --md5 and --sha1 go together")
	}
	id, version := make([]byte, 16), byte(4)
	switch kind {
	case "m":
		sum := md5.Sum(qualifiedName(c))
		id, version = sum[:], 3
	case "s":
		sum := sha1.Sum(qualifiedName(c))
		id, version = sum[:], 5
	default:
		c.System.Random(id)
	}
	id[6], id[8] = id[6]&0x0f|version<<4, id[8]&0x3f|0x80
	c.Out.Printf("%x-%x-%x-%x-%x\n", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
	return 0
}

// qualifiedName returns the bytes that RFC 4122 hashes.
func qualifiedName(c *tool.Call) []byte {
	namespace := c.Value("n", "")
	if digit, ok := map[string]string{"@dns": "0", "@url": "1", "@oid": "2", "@x500": "4"}[namespace]; ok {
		namespace = "6ba7b81" + digit + "-9dad-11d1-80b4-00c04fd430c8"
	}
	id, err := hex.DecodeString(strings.ReplaceAll(namespace, "-", ""))
	if err != nil || len(id) != 16 {
		c.Exit(c.UsageError("invalid uuid for namespace: '%s'", namespace))
	}
	return append(id, c.Value("N", "")...)
}
