package curl

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// jar holds the cookies of one run. A nil jar takes none. Unlike net/http/cookiejar
// it can list them, for -c.
type jar struct{ cookies []cookie }

type cookie struct {
	domain, path, name, value    string
	subdomains, secure, httpOnly bool
	expires                      int64 // zero for the session
}

const (
	maxCookies   = 1000
	httpOnlyMark = "#HttpOnly_"
)

func (k cookie) servesHost(host string) bool {
	return host == k.domain || k.subdomains && strings.HasSuffix(host, "."+k.domain)
}

func (k cookie) expired(now time.Time) bool { return k.expires != 0 && k.expires <= now.Unix() }

func (j *jar) put(c *tool.Call, k cookie) {
	c.Meter.Step()
	c.Meter.Alloc(len(k.domain) + len(k.path) + len(k.name) + len(k.value))
	j.cookies = slices.DeleteFunc(j.cookies, func(old cookie) bool {
		return old.domain == k.domain && old.path == k.path && old.name == k.name
	})
	if !k.expired(c.Now()) && len(j.cookies) < maxCookies {
		j.cookies = slices.Insert(j.cookies, 0, k)
	}
}

// accept takes the values of a response's Set-Cookie fields.
func (j *jar) accept(c *tool.Call, from target, lines []string) {
	for _, line := range lines {
		set, err := http.ParseSetCookie(line)
		if j == nil || err != nil {
			continue
		}
		k := cookie{
			domain: cmp.Or(strings.ToLower(strings.TrimPrefix(set.Domain, ".")), from.host), subdomains: set.Domain != "",
			path: cmp.Or(set.Path, path.Dir(from.path)), name: set.Name, value: set.Value, secure: set.Secure, httpOnly: set.HttpOnly,
		}
		if set.MaxAge != 0 {
			k.expires = c.Now().Unix() + int64(set.MaxAge)
		} else if !set.Expires.IsZero() {
			k.expires = max(set.Expires.Unix(), 1)
		}
		if k.servesHost(from.host) && (k.domain == from.host || strings.Contains(k.domain, ".")) {
			j.put(c, k)
		}
	}
}

// cookies is the value of a request's Cookie field.
func (c *curl) cookies(to target) string {
	var pairs []string
	if c.jar != nil {
		for _, k := range c.jar.cookies {
			if k.servesHost(to.host) && strings.HasPrefix(to.path+"/", strings.TrimSuffix(k.path, "/")+"/") && (!k.secure || to.scheme == "https") {
				pairs = append(pairs, k.name+"="+k.value)
			}
		}
	}
	for _, value := range c.Values("b") {
		if strings.Contains(value, "=") {
			pairs = append(pairs, value)
		}
	}
	return strings.Join(pairs, "; ")
}

// loadCookies reads the files of -b, in Netscape's format. One that is missing is empty.
func (c *curl) loadCookies() {
	if c.Has("c") {
		c.jar = &jar{}
	}
	for _, name := range c.Values("b") {
		if strings.Contains(name, "=") {
			continue
		}
		c.jar = cmp.Or(c.jar, &jar{})
		data, _ := c.ReadFile(name)
		for line := range strings.Lines(string(data)) {
			c.Meter.Check()
			line, httpOnly := strings.CutPrefix(strings.TrimRight(line, "\r\n"), httpOnlyMark)
			if f := strings.SplitN(line, "\t", 8); len(f) == 7 && line[0] != '#' {
				expires, _ := strconv.ParseInt(f[4], 10, 64) // as in curl, anything else means the session
				c.jar.put(c.Call, cookie{strings.TrimPrefix(f[0], "."), f[2], f[5], f[6], f[1] == "TRUE", f[3] == "TRUE", httpOnly, expires})
			}
		}
	}
}

func (c *curl) saveCookies() {
	name, ok := c.Lookup("c")
	if !ok {
		return
	}
	w := c.create(name, false)
	if w == nil {
		c.warn("failed to save cookies in " + name)
		return
	}
	defer c.finish(w)
	w.String("# Netscape HTTP Cookie File\n\n")
	word := map[bool]string{true: "TRUE", false: "FALSE"}
	for _, k := range c.jar.cookies {
		if k.httpOnly {
			w.String(httpOnlyMark)
		}
		if k.subdomains {
			w.Byte('.')
		}
		w.Printf("%s\t%s\t%s\t%s\t%d\t%s\t%s\n", k.domain, word[k.subdomains], k.path, word[k.secure], k.expires, k.name, k.value)
	}
}
