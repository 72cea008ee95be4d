package xmllint_test

import (
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// FuzzDocument checks that no input makes the command panic.
func FuzzDocument(f *testing.F) {
	f.Add(`<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE a><a xmlns:x="u" x:b="&#10;"> <c>t<![CDATA[<]]></c><?p?><!--c--></a>`)
	f.Fuzz(func(t *testing.T, input string) {
		sandbox := shelltest.New(t, vbash.Config{
			Files:  map[string]string{"/home/user/input": input, "/home/user/d/a.txt": "one\ntwo\nthree\n"},
			Limits: vbash.Limits{Steps: 1000, Memory: 8 << 20, Timeout: 5 * time.Second},
		})
		result, _ := sandbox.Exec(t.Context(), "xmllint --format input; xmllint --xpath '//*[.]|//@*' input") // A limit is no fault.
		if shelltest.Panicked(result) {
			t.Fatal(result.Stderr)
		}
	})
}
