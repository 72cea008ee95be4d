//go:build !unix

package main

import "os"

func polledStdin() *os.File { return os.Stdin }
