package sqlite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

func (s *shell) databases([]string) error {
	return s.db.query("PRAGMA database_list", func(row *sqlite3.Stmt) {
		access := "r/w"
		if readOnly, _ := s.db.ReadOnly(row.ColumnText(1)); readOnly {
			access = "r/o"
		}
		s.out.Printf("%s: %s %s\n", row.ColumnText(1), cmp.Or(row.ColumnText(2), `""`), access)
	})
}

// eachSchema calls visit with the name of each attached database, and the prefix of its objects.
func (s *shell) eachSchema(visit func(name, prefix string) error) error {
	var names []string
	err := s.db.query("PRAGMA database_list", func(row *sqlite3.Stmt) { names = append(names, row.ColumnText(1)) })
	for _, name := range names {
		prefix := name + "."
		if name == "main" {
			prefix = ""
		}
		if err == nil {
			err = visit(name, prefix)
		}
	}
	return err
}

func (s *shell) tables(args []string) error {
	return s.listNames("type IN ('table','view') AND name NOT LIKE 'sqlite_%' AND name LIKE ?2", args)
}

func (s *shell) indexes(args []string) error {
	return s.listNames("type='index' AND tbl_name LIKE ?2", args)
}

// listNames prints the names of objects down columns, as ls does.
func (s *shell) listNames(condition string, args []string) error {
	var names []string
	err := s.eachSchema(func(schema, prefix string) error {
		more, err := s.db.column("SELECT ?1||name FROM "+quoteName(schema)+".sqlite_schema WHERE "+condition, prefix, cmp.Or(cmp.Or(args...), "%"))
		names = append(names, more...)
		return err
	})
	slices.Sort(names)
	width := 0
	for _, name := range names {
		width = max(width, len(name))
	}
	columns := max(80/(width+2), 1)
	rows := (len(names) + columns - 1) / columns
	for row := range rows {
		for i := row; i < len(names); i += rows {
			if i > row {
				s.out.String("  ")
			}
			s.out.String(names[i])
			s.out.Repeat(' ', width-len(names[i]))
		}
		s.out.Byte('\n')
	}
	return err
}

func (s *shell) schema(args []string) error {
	pattern, condition := "%", ""
	for _, arg := range args {
		switch optionName(arg) {
		case "":
			pattern = arg
		case "nosys":
			condition = " AND name NOT LIKE 'sqlite_%'"
		default:
			return unknownOption(arg)
		}
	}
	operator, subject := `LIKE ?2 ESCAPE '\'`, "lower(tbl_name)"
	if strings.ContainsAny(pattern, "*?[") {
		operator = "GLOB ?2"
	}
	if strings.Contains(pattern, ".") {
		subject = "lower(?1||'.'||tbl_name)"
	}
	return s.eachSchema(func(schema, prefix string) error {
		sql := "SELECT sql, name FROM " + quoteName(schema) + ".sqlite_schema WHERE sql NOT NULL AND " + subject + " " + operator + condition + " ORDER BY rowid"
		return s.db.query(sql, func(row *sqlite3.Stmt) {
			s.printDefinition(s.annotate(row.ColumnText(0), schema, prefix, row.ColumnText(1)))
		}, schema, pattern)
	})
}

// annotate adds its database to the name of an object, and its columns to a view.
func (s *shell) annotate(sql, schema, prefix, name string) string {
	for _, kind := range []string{"TABLE", "INDEX", "UNIQUE INDEX", "VIEW", "TRIGGER", "VIRTUAL TABLE"} {
		rest, ok := strings.CutPrefix(sql, "CREATE "+kind+" ")
		if !ok {
			continue
		}
		sql = "CREATE " + kind + " " + prefix + rest
		if kind[0] != 'V' {
			break
		} else if kind != "VIEW" {
			s.db.loadFTS()
		}
		if columns, err := s.db.column("SELECT name FROM pragma_table_info(?,?)", name, schema); err == nil && len(columns) > 0 {
			for i := range columns {
				columns[i] = identifier(columns[i])
			}
			sql += "\n/* " + prefix + identifier(name) + "(" + strings.Join(columns, ",") + ") */"
		}
		break
	}
	return sql
}

func (s *shell) printDefinition(sql string) {
	if rest, ok := strings.CutPrefix(sql, "CREATE TABLE "); ok && strings.IndexAny(rest, `'"`) == 0 {
		sql = "CREATE TABLE IF NOT EXISTS " + rest
	}
	s.printStatement(sql)
}

// printStatement ends a statement, outside any comment that it ends in.
func (s *shell) printStatement(sql string) {
	var scan scanner
	for line := range strings.Lines(sql + ";") {
		scan.feed([]byte(line))
	}
	if scan.ended {
		s.out.Line(sql + ";")
	} else {
		s.out.Line(sql + scan.closer + "\n;")
	}
}

func (s *shell) dump(args []string) error {
	var patterns []string
	dataOnly, system, writable := false, true, false
	for _, arg := range args {
		switch optionName(arg) {
		case "":
			patterns = append(patterns, "name LIKE "+sqlite3.Quote(arg)+` ESCAPE '\'`)
		case "data-only":
			dataOnly = true
		case "nosys":
			system = false
		default:
			return unknownOption(arg)
		}
	}
	chosen := " FROM sqlite_schema WHERE sql NOT NULL AND (" + cmp.Or(strings.Join(patterns, " OR "), "1") + ") AND type"
	if !dataOnly {
		s.out.String("PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n")
	}
	var failed error
	err := s.db.query("SELECT name, sql"+chosen+"='table' ORDER BY tbl_name='sqlite_sequence', rowid", func(row *sqlite3.Stmt) {
		name, sql := row.ColumnText(0), row.ColumnText(1)
		switch virtual := strings.HasPrefix(sql, "CREATE VIRTUAL TABLE"); {
		case strings.HasPrefix(name, "sqlite_") && !system, virtual && dataOnly:
			return
		case virtual:
			s.dumpVirtual(name, sql, &writable)
			return
		case dataOnly:
		case name == "sqlite_sequence":
			s.out.Line("DELETE FROM sqlite_sequence;")
		case strings.HasPrefix(name, "sqlite_stat"):
			s.out.Line("ANALYZE sqlite_schema;")
		default:
			s.printDefinition(sql)
		}
		failed = cmp.Or(failed, s.dumpRows(name))
	})
	if dataOnly {
		return cmp.Or(err, failed)
	}
	err = cmp.Or(err, failed, s.db.query("SELECT sql"+chosen+"<>'table'", func(row *sqlite3.Stmt) { s.printStatement(row.ColumnText(0)) }))
	if writable {
		s.out.Line("PRAGMA writable_schema=OFF;")
	}
	if err != nil {
		s.out.Line("ROLLBACK; -- due to errors")
	} else {
		s.out.Line("COMMIT;")
	}
	return err
}

// dumpVirtual declares a virtual table without creating the tables behind it, which are dumped too.
func (s *shell) dumpVirtual(name, sql string, writable *bool) {
	if !*writable {
		s.out.Line("PRAGMA writable_schema=ON;")
		*writable = true
	}
	s.out.Printf("INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table',%s,%[1]s,0,%s);\n", sqlite3.Quote(name), sqlite3.Quote(sql))
}

func (s *shell) dumpRows(table string) error {
	columns, err := s.db.column("SELECT name FROM pragma_table_info(?,'main')", table) // without the generated ones
	if err != nil {
		return err
	}
	for i := range columns {
		columns[i] = quoteName(columns[i])
	}
	name := identifier(table)
	return s.db.query("SELECT "+strings.Join(columns, ",")+" FROM main."+quoteName(table), func(row *sqlite3.Stmt) { s.printInsert(row, name, columns, false) })
}
