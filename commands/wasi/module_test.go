package wasi_test

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/wasi"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// These tests use modules that no compiler would write, in the binary format.

func section(id byte, items ...string) string {
	content := string(rune(len(items))) + strings.Join(items, "")
	return string([]byte{id, byte(len(content))}) + content
}

func sized(text string) string { return string(rune(len(text))) + text }

// module has a memory of 16 MiB and one function, _start. Any imports come before that.
func module(code string, imports ...string) []byte {
	return []byte("\x00asm\x01\x00\x00\x00" + section(1, "\x60\x00\x00") + section(2, imports...) + section(3, "\x00") +
		section(5, "\x00\x80\x02") + section(7, sized("_start")+"\x00"+string(rune(len(imports)))) + section(10, sized("\x00"+code+"\x0b")))
}

const (
	endlessLoop = "\x03\x40\x0c\x00\x0b"
	recursion   = "\x10\x00"
	// endlessFill clears the whole memory on each turn of a loop.
	endlessFill = "\x03\x40\x41\x00\x41\x00\x41\x80\x80\x80\x08\xfc\x0b\x00\x0c\x00\x0b"
	// endlessGrowth asks for 16 pages on each turn, and ignores the answer.
	endlessGrowth = "\x03\x40\x41\x10\x40\x00\x1a\x0c\x00\x0b"
	// branching calls itself twice until a count in the memory reaches 60, and has no loop.
	branching = "\x41\x00\x28\x02\x00\x41\x3c\x46\x0d\x00" + "\x41\x00\x41\x00\x28\x02\x00\x41\x01\x6a\x36\x02\x00" + recursion + recursion +
		"\x41\x00\x41\x00\x28\x02\x00\x41\x01\x6b\x36\x02\x00"
)

func sandboxWith(t testing.TB, binary []byte, limits vbash.Limits) *vbash.Sandbox {
	t.Helper()
	command, err := wasi.Command(context.Background(), "m", binary)
	if err != nil {
		t.Fatal(err)
	}
	return shelltest.New(t, vbash.Config{Commands: []commands.Command{command}, Limits: limits})
}

// Steps count the guest's returns to Go, so a limit on them shows that it makes those.
func TestEveryRunawayReturnsToTheHost(t *testing.T) {
	for name, code := range map[string]string{"loop": endlessLoop, "fill": endlessFill, "branching": branching} {
		_, err := sandboxWith(t, module(code), vbash.Limits{Steps: 20}).Exec(t.Context(), "m")
		wantLimit(t, name, err, "Steps")
	}
	_, err := sandboxWith(t, module(endlessGrowth), vbash.Limits{}).Exec(t.Context(), "m")
	wantLimit(t, "growth", err, "Memory")
	_, err = sandboxWith(t, module(""), vbash.Limits{Memory: 8 << 20}).Exec(t.Context(), "m")
	wantLimit(t, "the first memory", err, "Memory")
}

func TestTrapsAreReported(t *testing.T) {
	for code, want := range map[string]string{recursion: "call stack exhausted", "\x00": "unreachable", "\x41\x7f\x28\x02\x00\x1a": "out of bounds memory access"} {
		result, err := sandboxWith(t, module(code), vbash.Limits{Memory: 64 << 20}).Exec(t.Context(), "m")
		if err != nil || result.ExitCode != 134 || result.Stderr != "m: fatal: "+want+"\n" {
			t.Errorf("got %+v, %v; want %s", result, err, want)
		}
	}
}

// If the guest held up the collector, this would hang.
func TestCollectorRunsBesideAGuest(t *testing.T) {
	sandbox := sandboxWith(t, module(endlessLoop), vbash.Limits{Timeout: -1})
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		defer stop()
		for range 5 {
			time.Sleep(20 * time.Millisecond)
			runtime.GC()
		}
	}()
	if _, err := sandbox.Exec(ctx, "m"); err == nil {
		t.Error("the loop ended by itself")
	}
}

func TestModulesAreRefusedByName(t *testing.T) {
	for want, binary := range map[string][]byte{
		"not a WebAssembly core module": []byte("#!/bin/sh"),
		"cut short":                     module("")[:30],
		"not supplied: env.open":        module("", sized("env")+sized("open")+"\x00\x00"),
		"env.memory is not supplied":    module("", sized("env")+sized("memory")+"\x02\x00\x01"),
		"vbash.tick is not supplied":    module("", sized("vbash")+sized("tick")+"\x00\x00"),
		"does not export _start":        []byte(strings.Replace(string(module("")), "_start", "_other", 1)),
		"exceptions are not supported":  module("\x06\x40\x0b"),
		"tail calls":                    module("\x12\x00"),
		"index 0 is out of range":       module("\x41\x01\x24\x00"), // it would be setting its own fuel
		"a local that it does not have": module("\x41\x00\x21\x00"), // and here its depth
	} {
		if _, err := wasi.Command(t.Context(), "m", binary); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzModule(f *testing.F) {
	f.Setenv("VBASH_CACHE", "")
	for _, code := range []string{endlessLoop, recursion, endlessFill, endlessGrowth, branching} {
		f.Add(module(code))
	}
	f.Add(module("\x10\x00", sized("wasi_snapshot_preview1")+sized("fd_read")+"\x00\x00"))
	f.Fuzz(func(t *testing.T, binary []byte) {
		command, err := wasi.Command(t.Context(), "m", binary)
		if err != nil {
			return
		}
		cfg := vbash.Config{Commands: []commands.Command{command}, Limits: vbash.Limits{Steps: 5, Memory: 20 << 20}}
		if result, _ := shelltest.New(t, cfg).Exec(t.Context(), "m"); shelltest.Panicked(result) {
			t.Error(result.Stderr)
		}
	})
}
