package moonblade

import (
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
)

func newEnv(m *budget.Meter) *Env {
	return &Env{
		Meter: m, Lasting: m, Now: time.Unix(0, 0).UTC(), Random: func() float64 { return 0.5 },
		ReadFile: func(string) ([]byte, error) { return nil, fs.ErrNotExist },
		Headers:  []string{"n", "x", "name", "none", "day", "a b"},
		Row:      []string{"7", "2.5", " Zoë Doe ", "", "2024-03-01", `{"k":[1,{"z":2}]}`},
	}
}

func evaluate(m *budget.Meter, source string) (result string) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case Error:
			result = "error: " + string(r)
		case budget.Abort:
			result = "stopped"
		default:
			panic(r)
		}
	}()
	return newEnv(m).Compile(source, false)().Cell(m)
}

var examples = [][2]string{
	{`n + 1 * 2`, "9"}, {`n / 2`, "3.5"}, {`-n // 2`, "-4"}, {`n % 4`, "3"}, {`2 ** 3 ** 2`, "512"}, {`-2 ** 2`, "-4"}, {`n * x`, "17.5"},
	{`9223372036854775807 + 1 > 0`, "true"}, {`1_000 + 1e2`, "1100"}, {`n % 0`, "error: division by zero"},
	{`[round(x), floor(-x), ceil(x), abs(-n), round(3.14159, 0.01), int("3.9")]`, "3|-3|3|7|3.14|3"},
	{`[min(n, x), max([1, n]), sum([1, 2]), mean([1, 2]), argmax([1, 5], ["a", "b"]), sqrt(9)]`, "2.5|7|3|1.5|b|3"},
	{`[to_fixed(x, 2), numfmt(1234567), printf("%03d %.1f", n, x)]`, "2.50|1,234,567|007 2.5"},
	{`[n == 7.0, n eq "7.0", "10" > "9", "10" gt "9", name != "x", day < "2024-12-01"]`, "true|false|true|false|true|true"},
	{`name > 1`, `error: cannot safely cast string " Zoë Doe " to number`},
	{`none || missing? || "default"`, "default"}, {`!none and n`, "7"}, {`if(none, 1)`, ""}, {`try(name + 1) || 0`, "0"},
	{`[n in [7, 8], "Do" in name, "k" not in {k: 1}, contains(name, /ZOË/i)]`, "true|true|false|true"},
	{`name.trim().lower()`, "zoë doe"}, {`trim(name) | len`, "7"}, {`trim(name)[1:3] ++ trim(name)[-1]`, "oëe"},
	{`split(day, "-") | fmt("{}/{}", _[2], _[1])`, "01/03"}, {`fmt("{a}!", {a: n})`, "7!"}, {`split("a1b22c", /\d+/, 1)`, "a|b22c"},
	{`replace(day, /(\d+)-(?P<m>\d+)/, "${m}.$1")`, "03.2024-01"}, {`match(day, /-(\d+)/, 1)`, "03"}, {`count(day, "0")`, "3"},
	{`[lpad(n, 3, "0"), rpad(n, 2) ++ ".", unidecode("é"), "\u{41}\x42\t"]`, "007|7 .|e|AB\t"},
	{`map([1, 2, 3], v => v * n) | filter(_, v => v > 7) | join(_, "+")`, "14+21"},
	{`parse_json(col("a b")).k[1]`, `{"z":2}`}, {`[col(0), col(-2), col?("q"), header(1)]`, "7|2024-03-01||x"},
	{`[year(day), ym(day), strftime(datetime("1/2/2020", format="%d/%m/%Y"), "%F")]`, "2024|2024-03|2020-02-01"},
	{`to_timezone(timestamp(0), "Asia/Tokyo")`, "1970-01-01T09:00:00+09:00"},
	{"n # a comment\n + 1", "8"}, {`len()`, "error: len: expected at least 1 arguments, but got 0"},
	{`read("f")`, "error: f: No such file or directory"},
	{strings.Repeat("(", 1000) + "1", "stopped"}, {strings.Repeat("1+", 1000) + "1", "stopped"},
}

func TestExpressions(t *testing.T) {
	for _, example := range examples {
		if got := evaluate(budget.NewMeter(t.Context()), example[0]); got != example[1] {
			t.Errorf("%.80s = %q, want %q", example[0], got, example[1])
		}
	}
}

// FuzzExpression checks that a fault in an expression is always an Error or a limit.
func FuzzExpression(f *testing.F) {
	for _, example := range examples {
		f.Add(example[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		ctx, b := budget.Start(t.Context(), budget.Limits{Timeout: time.Second, Memory: 16 << 20})
		defer b.End()
		evaluate(budget.NewMeter(ctx), source)
	})
}
