package xan

import (
	"strings"

	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
)

var helpCommand = subcommand{
	names: "help", usage: "cheatsheet|functions|aggs|window", summary: "Describe the expression language.",
	run: func(j *job) {
		switch topic := j.take("TOPIC"); topic {
		case "cheatsheet":
			j.out.String(cheatsheet)
		case "functions":
			j.out.Line(strings.Join(moonblade.FunctionNames(), "\n"))
		case "aggs":
			j.out.Line(strings.Join(moonblade.AggregationNames(), "\n"))
		case "window":
			j.out.Line(strings.Join(moonblade.WindowNames(), "\n"))
		default:
			j.Exit(j.UsageError("unknown topic '%s'", topic))
		}
	},
}

const cheatsheet = `Columns     price   col("Unit price")   col(0)   maybe?  (null if there is no such column)
Values      1   0.5   "text"   true   null   /regex/i   [1, 2]   {key: 1}
Numbers     + - * / // % **   == != < <= > >=   (these also compare ISO dates; == and != also text)
Text        ++   eq ne lt le gt ge   x in y   x not in y
Logic       !   && and   || or   if(test, then, else)   try(x)
Calls       trim(name)   name.trim()   trim(name) | len   split(tags, "|") | map(_, t => upper(t))
Indexes     x[0]   x[-1]   x[1:3]   x["key"]   x.key
Naming      price * quantity as total, split(name, " ") as (first, last)
Aggregates  sum(price) as total, count(), sum(a) / sum(b) as share

Cells are text, and become numbers where an operator needs them. One that cannot is an error, an empty one too:
write (price || 0) > 10. Aggregations pass over empty cells. round(x, 0.01) keeps two decimals.
`

const selectionNotes = "COLUMNS is a list of names, indexes from 0 (or from -1, the last), ranges (a:c, 2:), patterns (dim_*) and\n" +
	"name[N] for one of several with a name. A leading ! means all the others."
