package vfs_test

import (
	"context"
	"fmt"
	"io/fs"
	"testing/fstest"

	"github.com/vbash-dev/vbash/vfs"
)

func ExampleNewOverlay() {
	ctx := context.Background()
	original := fstest.MapFS{"notes.txt": {Data: []byte("old")}}
	overlay := vfs.NewOverlay(vfs.FromFS(original))
	if err := vfs.WriteFile(ctx, overlay, "/notes.txt", []byte("new"), 0o644); err != nil {
		panic(err)
	}
	now, _ := vfs.ReadFile(ctx, overlay, "/notes.txt")
	fmt.Printf("%s over %s\n", now, original["notes.txt"].Data)
	// Output: new over old
}

func ExampleNewMounts() {
	ctx := context.Background()
	manual := vfs.FromFS(fstest.MapFS{"intro.md": {}})
	fsys, err := vfs.NewMounts(vfs.NewMemory(), vfs.Mount{Path: "/usr/share/doc", FS: manual})
	if err != nil {
		panic(err)
	}
	fmt.Println(fsys.Remove(ctx, "/usr/share/doc/intro.md"))
	// Output: remove /usr/share/doc/intro.md: Read-only file system
}

func ExampleOpenHost() {
	host, err := vfs.OpenHost(".", false)
	if err != nil {
		panic(err)
	}
	defer func() { _ = host.Close() }()
	for _, name := range []string{"/vfs.go", "/../go.mod"} {
		_, err := host.Stat(context.Background(), name)
		fmt.Println(name, err == nil)
	}
	// Output:
	// /vfs.go true
	// /../go.mod false
}

func ExampleNewLazy() {
	ctx := context.Background()
	fsys, err := vfs.NewLazy(map[string]vfs.Lazy{
		"reports/q1.csv": {Size: 4, Load: func(context.Context) ([]byte, error) {
			fmt.Println("fetching")
			return []byte("a,b\n"), nil
		}},
	})
	if err != nil {
		panic(err)
	}
	info, _ := fsys.Stat(ctx, "/reports/q1.csv")
	fmt.Println(info.Size, "bytes")
	for range 2 {
		data, _ := vfs.ReadFile(ctx, fsys, "/reports/q1.csv")
		fmt.Printf("%s", data)
	}
	// Output:
	// 4 bytes
	// fetching
	// a,b
	// a,b
}

func ExampleToFS() {
	ctx, memory := context.Background(), vfs.NewMemory()
	if err := vfs.WriteFile(ctx, memory, "/out.json", []byte("{}"), 0o644); err != nil {
		panic(err)
	}
	fmt.Println(fs.Glob(vfs.ToFS(ctx, memory), "*.json"))
	// Output: [out.json] <nil>
}
