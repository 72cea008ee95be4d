package js_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands/curl"
	"github.com/vbash-dev/vbash/commands/js"
	"github.com/vbash-dev/vbash/conformance"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

func newSandbox(t *testing.T, cfg vbash.Config) *vbash.Sandbox {
	t.Helper()
	cfg.Commands = append(cfg.Commands, js.Commands(js.Config{
		Tool: func(context.Context, string, json.RawMessage) (json.RawMessage, error) {
			return nil, errors.New("out of order")
		},
	})...)
	return shelltest.New(t, cfg)
}

func expect(t *testing.T, cfg vbash.Config, script, want string) {
	t.Helper()
	result, err := newSandbox(t, cfg).Exec(t.Context(), script)
	if diff := cmp.Diff(want, result.Stdout); diff != "" || err != nil {
		t.Errorf("%s\n%v %s\n-want +got:\n%s", script, err, result.Stderr, diff)
	}
}

func read(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAgainstNode(t *testing.T) {
	programs, _ := filepath.Glob("testdata/node/*.js")
	if len(programs) == 0 {
		t.Fatal("no programs")
	}
	for _, name := range programs {
		t.Run(filepath.Base(name), func(t *testing.T) {
			cfg := vbash.Config{Files: map[string]string{"/home/user/main.js": read(t, name)}}
			expect(t, cfg, "TZ=America/New_York js-exec main.js", read(t, strings.TrimSuffix(name, "js")+"out"))
		})
	}
}

func TestRecordedCases(t *testing.T) {
	config := func() vbash.Config {
		return vbash.Config{Commands: js.Commands(js.Config{}), Limits: vbash.Limits{Timeout: 5 * time.Minute}}
	}
	if err := conformance.Check(t.Context(), os.DirFS("../../fixtures/engines/node"), config); err != nil {
		t.Error(err)
	}
}

func TestCommandLine(t *testing.T) {
	for _, c := range [][2]string{
		{`js-exec -c 'console.log(process.argv.slice(1))' a -b`, "[ 'a', '-b' ]\n"},
		{`echo 'console.log(process.argv.slice(1), __dirname)' > a.js; js-exec a.js -c`, "[ '/home/user/a.js', '-c' ] /home/user\n"},
		{`printf '#!/usr/bin/env js-exec\nconsole.log(1)' > a; chmod +x a; ./a`, "1\n"},
		{`echo 'console.log(6 * 7)' | js-exec; js-exec -p '[1 + 1]'`, "42\n[ 2 ]\n"},
		{`js-exec -c 'import { sep } from "node:path"; console.log(await sep)'; js-exec -m -c 'console.log(this)'`, "/\nundefined\n"},
		{`js-exec -c 'const fs = require("fs"), path = 1; console.log(fs.readFileSync(0, "utf8"))' <<< é`, "é\n\n"},
		{`seq 3 | js-exec -c 'let s = ""; process.stdin.on("data", d => s += d).on("end", () => console.log([s]))'`, "[ '1\\n2\\n3\\n' ]\n"},
		{`js-exec -c 'process.stdout.write(Buffer.from([0, 255]))'`, "\x00\xff"},
		{`js-exec -c 'console.log(1); console.error(2); console.log(3)' 2>&1`, "1\n2\n3\n"},
		{`js-exec -c 'try { process.exit(3) } finally { console.log("no") }'; echo $?`, "3\n"},
		{`js-exec -c 'process.exitCode = 4'; echo $?`, "4\n"},
		{`js-exec -c 'for (;;) console.log("y")' | head -1; echo ${PIPESTATUS[0]}`, "y\n141\n"},
		{`timeout 0.05 js-exec -c 'for (;;);'; echo $?`, "124\n"},
		{`js-exec -c 'await new Promise(() => {})' 2>/dev/null; echo $?`, "13\n"},
		{`js-exec -c 'try { tools.any() } catch (e) { console.log(e.message) }'`, "out of order\n"},
		// The collector runs while only a closure leads to a function that waits.
		{`node -e 'let go; (async () => { let wake; go = () => wake(); await new Promise((r) => (wake = r)); console.log("woken") })();
			setTimeout(() => go(Array.from({ length: 1e5 }, () => ({}))))'`, "woken\n"},
		{`echo 'export type T = 1; export const n = 2' > t.ts; echo 'import { T, n } from "./t.js"; console.log(n as T)' > a.ts; node a.ts`, "2\n"},
		{`js-exec missing.js 2>&1; echo $?`, "js-exec: can't open file 'missing.js': No such file or directory\n2\n"},
		{`echo 'const n: number = 1; console.log(n)' > a.ts; js-exec a.ts; js-exec --strip-types < a.ts`, "1\n1\n"},
	} {
		expect(t, vbash.Config{}, c[0], c[1])
	}
}

func TestFailuresAreLoud(t *testing.T) {
	for code, want := range map[string]string{
		"\nnull.x": "TypeError: Cannot read properties of null (reading 'x')\n    at [eval]:2:",
		"a = ;":    "at [eval]:1:",
		"(async () => { throw new RangeError('late') })()":                     "RangeError: late\n",
		"setTimeout(() => { throw 'plain' })":                                  "Uncaught plain\n",
		"await 1; throw new Error('in a module')":                              "Error: in a module\n",
		"import x from './none.js'":                                            "Cannot find module './none.js'",
		"fs.writeFileSync('a.ts', '\\nclass A { @d m() {} }'); require('./a')": "Decorators are not supported (/home/user/a.ts:2)",
		"require('http')":                             "The module 'http' is not supported",
		"import * as std from 'std'":                  "Cannot find module 'std'",
		"(1).toLocaleString('de')":                    "the locale 'de' is not supported",
		"await fetch('http://example.test')":          "this sandbox has no network access",
		"(function f() { f() })()":                    "Maximum call stack size exceeded",
		"require('child_process').execSync('exit 3')": "Command failed: exit 3",
		"require('child_process').fork('a.js')":       "fork is not supported",
	} {
		result, err := newSandbox(t, vbash.Config{}).Run(t.Context(), []string{"js-exec", "-c", code})
		if err != nil || result.ExitCode != 1 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%s: got %+v, %v; want status 1 and %q", code, result, err, want)
		}
	}
}

func TestFetch(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Method", r.Method)
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprintf(w, `{"type": %q, "body": %q}`, r.Header.Get("Content-Type"), body)
	}))
	defer server.Close()
	network, err := curl.Commands(curl.Config{Allow: []curl.Rule{{Prefix: server.URL + "/api", Methods: []string{"GET", "POST"}}}})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, vbash.Config{Commands: network, Env: map[string]string{"U": server.URL}}, `js-exec -c '
		const api = process.env.U + "/api";
		let r = await fetch(api, { method: "POST", body: "é" });
		console.log(r.status, r.ok, r.statusText, r.headers.get("x-method"), await r.json());
		r = await fetch(api + "?to=/api/b", { method: "POST", headers: { "Content-Type": "a/b" }, body: "x" });
		console.log(r.redirected, r.url === api + "/b", r.headers.get("X-Method"), await r.text());
		for (const args of [[api + "?to=/admin"], [api, { method: "DELETE" }]])
			await fetch(...args).catch((e) => console.log(e.name, e.cause.message.split(":")[0]));'`,
		"418 false I'm a teapot POST { type: 'text/plain;charset=UTF-8', body: 'é' }\n"+
			`true true GET {"type": "", "body": ""}`+"\n"+strings.Repeat("TypeError Network access denied\n", 2))
}

func TestHostIsOutOfReach(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "m.js"), []byte("console.log('ran')"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOST_SECRET", "1")
	now := func() time.Time { return time.Unix(86400, 0) }
	expect(t, vbash.Config{Env: map[string]string{"D": dir}, Now: now}, `js-exec $D/m.js; js-exec -c '
		const { D, HOST_SECRET } = process.env;
		for (const use of [fs.readFileSync, require, (name) => import(name)])
			try { await use(D + "/m.js") } catch (e) { console.log(e.code) }
		fs.mkdirSync(D, { recursive: true });
		fs.writeFileSync(D + "/new", "x");
		console.log(fs.readdirSync(D), HOST_SECRET, typeof std, typeof host, new Date());'`,
		"ENOENT\nMODULE_NOT_FOUND\nERR_MODULE_NOT_FOUND\n[ 'new' ] undefined undefined undefined 1970-01-02T00:00:00.000Z\n")
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the host's folder holds %v", entries)
	}
}

func TestBudgetIsShared(t *testing.T) {
	for limit, c := range map[string]struct {
		limits vbash.Limits
		code   string
	}{
		"Memory":    {vbash.Limits{Memory: 8 << 20}, "try { new Uint8Array(2e7) } catch {}"},
		"Steps":     {vbash.Limits{Steps: 5000}, "for (;;);"},
		"FileBytes": {vbash.Limits{FileBytes: 1 << 20}, "try { fs.writeFileSync('f', Buffer.alloc(2e6)) } catch {}"},
		"Timeout":   {vbash.Limits{Timeout: 100 * time.Millisecond}, "[].indexOf.call({ length: 2 ** 53 - 1 }, 1)"},
	} {
		_, err := newSandbox(t, vbash.Config{Limits: c.limits}).Run(t.Context(), []string{"js-exec", "-c", c.code})
		if hit, ok := errors.AsType[*vbash.LimitError](err); !ok || hit.Limit != limit {
			t.Errorf("%s: got %v, want the %s limit", c.code, err, limit)
		}
	}
	// What is freed, by count or by the collector, can be used again.
	expect(t, vbash.Config{Limits: vbash.Limits{Memory: 8 << 20}},
		`js-exec -p 'for (let i = 0; i < 200; i++) { const a = [new Uint8Array(5e5)]; a.push(a) } "done"'`, "done\n")
}

// Whatever a TypeScript file holds, reading it ends in a program or in an error of syntax.
func FuzzTypeScript(f *testing.F) {
	f.Add("enum E { A = 1, B } class C<T> extends D<T> { constructor(private x?: T) { super() } }")
	f.Add("const f = <T,>(a: T): T => a ? (b): c => `${d as any}` : /e/; import { type G } from './a.ts'")
	f.Fuzz(func(t *testing.T, source string) {
		cfg := vbash.Config{Files: map[string]string{"/home/user/a.ts": source}}
		result, err := newSandbox(t, cfg).Exec(t.Context(), "node --check a.ts")
		if err != nil || result.ExitCode != 0 && !strings.HasPrefix(result.Stderr, "SyntaxError") && !strings.Contains(result.Stderr, "Cannot find module") {
			t.Errorf("%+v, %v", result, err)
		}
	})
}

func TestProgramsRunSideBySide(t *testing.T) {
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			expect(t, vbash.Config{}, fmt.Sprintf("js-exec -p '(globalThis.n ?? 0) + (n = %d)'", i), fmt.Sprintln(i))
		})
	}
	wg.Wait()
}
