package python_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/vbash-dev/vbash"
)

func writeWheel(t *testing.T, name string, files map[string]string) {
	t.Helper()
	content := fstest.MapFS{}
	for file, text := range files {
		content[file] = &fstest.MapFile{Data: []byte(text)}
	}
	var data bytes.Buffer
	wheel := zip.NewWriter(&data)
	for _, err := range []error{wheel.AddFS(content), wheel.Close(), os.WriteFile(name, data.Bytes(), 0o600)} {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestWheelsAndPip(t *testing.T) {
	folder, single := t.TempDir(), filepath.Join(t.TempDir(), "b-2.0-py3-none-any.whl")
	writeWheel(t, filepath.Join(folder, "a-1.4-py3-none-any.whl"), map[string]string{
		"space/a.py":                       "import sys\ndef main():\n    print('hello', sys.argv[1:])\n    return 4\n",
		"a-1.4.dist-info/METADATA":         "Name: A_Tool\nVersion: 1.4\n",
		"a-1.4.dist-info/entry_points.txt": "[console_scripts]\ngreet = space.a:main\n",
	})
	writeWheel(t, single, map[string]string{"space/b.py": "NAME = 'b'\n", "b-2.0.dist-info/METADATA": "Name: b\nVersion: 2.0\n"})
	cfg := vbash.Config{Commands: load(t, folder, single)}
	for script, want := range map[string]string{
		`greet x; echo $?`: "hello ['x']\n4\n",
		`python3 -c 'from space import a, b; print(b.NAME)'`:                             "b\n",
		`pip list; pip freeze`:                                                           "Package Version\n------- -------\nA_Tool  1.4\nb       2.0\nA_Tool==1.4\nb==2.0\n",
		`echo 'a-tool>=1.2,<2 # why' > r.txt; pip install -q -r r.txt 'b==2.*'; echo $?`: "0\n",
		`python3 -m venv v && . v/bin/activate && pip install -q b && greet`:             "hello []\n",
		`pip install 'b>2' numpy; echo $?`: "ERROR: Cannot install b>2, numpy: this sandbox fetches and builds no packages; its host supplies them.\n" +
			"Available: the standard library, A_Tool 1.4, b 2.0.\n1\n",
	} {
		expect(t, cfg, script, want)
	}
}

func TestPytest(t *testing.T) {
	packages := os.Getenv("VBASH_PYTHON_PACKAGES")
	if packages == "" {
		t.Skip("VBASH_PYTHON_PACKAGES does not name a folder with pytest and PyYAML")
	}
	cfg := vbash.Config{Commands: load(t, packages), Files: map[string]string{
		"/home/user/settings.py": "import yaml\ndef port(path):\n    return yaml.safe_load(path.read_text())['port']\n",
		"/home/user/test_settings.py": `import pytest, settings
@pytest.mark.parametrize("text", ["port: 80", "port: 81"])
def test_port(tmp_path, text):
    (tmp_path / "a.yml").write_text(text)
    assert settings.port(tmp_path / "a.yml") == 80
`,
	}}
	expect(t, cfg, `python -m pytest -q -rN | grep -Eo 'assert 81.*80$|^1 failed, 1 passed'; echo ${PIPESTATUS[0]}; pytest -k 80 > /dev/null; echo $?`,
		"assert 81 == 80\n1 failed, 1 passed\n1\n0\n")
}
