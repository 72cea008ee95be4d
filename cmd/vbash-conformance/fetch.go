package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/corpus"
)

func defineFetch(*flag.FlagSet) action {
	return func(ctx context.Context, operands []string) error {
		if len(operands) > 0 {
			return errors.New("fetch takes no operands")
		}
		store, err := cases.FindStore()
		if err != nil {
			return err
		}
		if store.Corpus == "" {
			return errors.New("there is no cache folder to fetch into: set VBASH_CORPUS")
		}
		pin, err := corpus.ReadPin(filepath.Join(store.Fixtures, cases.PinFile))
		if err != nil {
			return err
		}
		dir := filepath.Join(store.Corpus, "upstream")
		if pin.Verify(dir) != nil {
			if err := pin.Fetch(ctx, dir); err != nil {
				return err
			}
		}
		fmt.Printf("%s holds the %d pinned files\n", dir, len(pin.Sums))
		return nil
	}
}
