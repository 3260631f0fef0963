package store

import (
	"context"
	"fmt"
	"strings"
)

// addListIndex makes the index of a list, which SQLite lacks, as a table with a row for each string. The list's
// column holds JSON. Triggers keep the table, so it changes in the document's own transaction, whoever writes.
func (w *sqliteWriter) addListIndex(collection string, ix Index) error {
	entries, keys := sqliteIndex(collection, ix), append(columns(ix.Fields), "id")
	name := strings.Trim(entries, `"`)
	var exists bool
	const query = `SELECT count(*) FROM sqlite_schema WHERE name = ?`
	if err := w.conn.QueryRowContext(context.Background(), query, name).Scan(&exists); err != nil || exists {
		return err
	}

	list, all := keys[0], strings.Join(keys, ", ")
	rest := func(row string) string { return row + "." + strings.Join(keys[1:], ", "+row+".") }
	enter := fmt.Sprintf(`INSERT OR IGNORE INTO %s SELECT value, %s FROM json_each(new.%s);`, entries, rest("new"), list)
	leave := fmt.Sprintf(`DELETE FROM %s WHERE %s IN (SELECT value FROM json_each(old.%[2]s)) AND (%s) = (%s);`,
		entries, list, strings.Join(keys[1:], ", "), rest("old"))
	changed := fmt.Sprintf(`(old.%s, %s) IS NOT (new.%[1]s, %[3]s)`, list, rest("old"), rest("new"))
	trigger := func(event, when, body string) string {
		return fmt.Sprintf(`CREATE TRIGGER "%s %s" AFTER %[2]s ON "%s" WHEN %s BEGIN %s END`, name, event, collection, when, body)
	}
	for _, statement := range []string{
		fmt.Sprintf(`CREATE TABLE %s (%s TEXT, PRIMARY KEY (%[2]s)) WITHOUT ROWID`, entries, all),
		fmt.Sprintf(`INSERT OR IGNORE INTO %s SELECT value, %s FROM "%s" AS stored, json_each(stored.%s)`, entries, rest("stored"), collection, list),
		trigger("INSERT", "new."+list+" IS NOT NULL", enter),
		trigger("UPDATE", fmt.Sprintf("coalesce(old.%s, new.%[1]s) IS NOT NULL AND %s", list, changed), leave+enter),
		trigger("DELETE", "old."+list+" IS NOT NULL", leave),
	} {
		if err := w.define(statement); err != nil {
			return err
		}
	}
	return nil
}
