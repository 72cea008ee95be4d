// Command tool is built for WASI by the tests. Its first argument says what to do.
package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

func main() {
	switch os.Args[1] {
	case "echo":
		dir, _ := os.Getwd()
		fmt.Println(os.Args[2:], os.Getenv("NAME"), dir)
		os.Exit(3)
	case "cat":
		input := os.Stdin
		if len(os.Args) > 2 {
			input = must(os.Open(os.Args[2]))
		}
		must(io.Copy(os.Stdout, input))
	case "files":
		files()
	case "walk":
		count := 0
		check(filepath.WalkDir(".", func(_ string, _ fs.DirEntry, err error) error { count++; return err }))
		fmt.Println(count)
	case "world":
		random := make([]byte, 4)
		must(rand.Read(random))
		time.Sleep(time.Millisecond)
		fmt.Println(time.Now().Unix(), random)
	case "yes":
		for {
			fmt.Println("y")
		}
	case "spin":
		for {
		}
	case "sleep":
		time.Sleep(time.Hour)
	case "grow":
		var all [][]byte
		for {
			all = append(all, make([]byte, 1<<20))
		}
	case "fill":
		for {
			_ = os.WriteFile(rand.Text(), make([]byte, 1<<20), 0o644)
		}
	}
}

func files() {
	check(os.MkdirAll("a/b", 0o755))
	f := must(os.OpenFile("a/f", os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o644))
	must(f.WriteString("hello world"))
	must(f.WriteAt([]byte("J"), 0))
	check(f.Truncate(5))
	check(f.Close())
	f = must(os.OpenFile("a/f", os.O_WRONLY|os.O_APPEND, 0))
	must(f.WriteString("!\n"))
	check(os.Rename("a/f", "a/b/g"))
	check(os.Symlink("b/g", "a/link"))
	check(os.Link("a/b/g", "a/hard"))
	check(os.Chtimes("a/hard", time.Unix(5, 0), time.Unix(7, 0)))
	fmt.Println(must(os.Readlink("a/link")), must(os.Stat("a/link")).Size(), must(os.Stat("a/b/g")).ModTime().Unix(), must(os.ReadDir("a")))
	_, err := os.Open("none")
	fmt.Println(os.IsNotExist(err), os.IsExist(os.Mkdir("a", 0o755)), os.Remove("a") != nil, os.Remove("a/hard"))
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
