package python

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// withWheels returns the packages, each followed by the wheels that it holds.
func withWheels(packages []fs.FS) ([]fs.FS, error) {
	var all []fs.FS
	for _, fsys := range packages {
		entries, err := fs.ReadDir(fsys, ".")
		if err != nil {
			return nil, fmt.Errorf("a folder of packages cannot be read: %w", err)
		}
		all = append(all, fsys)
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), ".whl") || entry.IsDir() {
				continue
			}
			data, err := fs.ReadFile(fsys, entry.Name())
			if err != nil {
				return nil, err
			}
			wheel, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", entry.Name(), err)
			}
			all = append(all, wheel)
		}
	}
	return all, nil
}

// consoleScripts returns the source of each program that the packages declare, by name.
func consoleScripts(packages []fs.FS) map[string]string {
	entryPoint := regexp.MustCompile(`(?m)^(\w[\w.-]*)\s*=\s*([\w.]+)\s*:\s*(\w+)([\w.]*)`)
	scripts := map[string]string{}
	for _, fsys := range slices.Backward(packages) {
		files, _ := fs.Glob(fsys, "*.dist-info/entry_points.txt") // the pattern is valid
		for _, file := range files {
			text, _ := fs.ReadFile(fsys, file) // a package that cannot be read fails when it is imported
			_, section, _ := strings.Cut(string(text), "[console_scripts]")
			section, _, _ = strings.Cut(section, "\n[")
			for _, m := range entryPoint.FindAllStringSubmatch(section, -1) {
				scripts[m[1]] = fmt.Sprintf("import sys\nfrom %s import %s\nsys.exit(%[2]s%s())\n", m[2], m[3], m[4])
			}
		}
	}
	return scripts
}
