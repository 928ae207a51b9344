// H2 loads CSV from standard input into the table DATA of an H2 database in memory, and prints the result of a query.
//
//	apt-get install libh2-java
//	printf 'city,sales\nOslo,3\nLima,5\nOslo,4\n' | go run ./examples/h2 'SELECT city, SUM(CAST(sales AS INT)) FROM data GROUP BY city'
package main

import (
	"context"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/kopi-jvm/kopi"
)

var jar = flag.String("jar", "/usr/share/java/h2.jar", "H2's jar")

func main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: h2 [-jar FILE] QUERY <CSV")
	}
	err := run(context.Background(), flag.Arg(0))
	if e, ok := errors.AsType[*kopi.Exception](err); ok && e.Object.InstanceOf("java.sql.SQLException") {
		state, _ := kopi.As[string](e.Object.Call("getSQLState"))
		log.Fatalf("SQL error %s: %s", state, e.Message)
	} else if err != nil {
		log.Fatalf("%+v", err)
	}
}

func run(ctx context.Context, query string) error {
	if _, err := os.Stat(*jar); err != nil {
		return fmt.Errorf("%w: install libh2-java, or use -jar", err)
	}
	vm, err := kopi.Start(nil, kopi.ClassPath(*jar))
	if err != nil {
		return err
	}
	drivers, err := vm.Class("java.sql.DriverManager")
	if err != nil {
		return err
	}
	db, err := drivers.Call("getConnection", "jdbc:h2:mem:", map[string]string{"user": "sa"}) // a map serves as Properties
	if err != nil {
		return err
	}
	if err := load(db, csv.NewReader(os.Stdin)); err != nil {
		return err
	}
	statement, err := db.Call("createStatement")
	if err != nil {
		return err
	}
	rows, err := statement.CallContext(ctx, "executeQuery", query)
	if err != nil {
		return err
	}
	return errors.Join(show(rows), vm.Shutdown())
}

// load makes a table with a column of text for each name in the first record.
func load(db kopi.Value, input *csv.Reader) error {
	names, err := input.Read()
	if err != nil {
		return fmt.Errorf("reading the names of the columns: %w", err)
	}
	for i, name := range names {
		names[i] = `"` + strings.ReplaceAll(strings.ToUpper(name), `"`, `""`) + `" VARCHAR`
	}
	create, err := db.Call("prepareStatement", "CREATE TABLE data("+strings.Join(names, ",")+")")
	if err != nil {
		return err
	}
	if _, err := create.Call("execute"); err != nil {
		return err
	}
	insert, err := db.Call("prepareStatement", "INSERT INTO data VALUES(?"+strings.Repeat(",?", len(names)-1)+")")
	if err != nil {
		return err
	}
	setString, err := insert.Method("setString") // found once, for the hot loop
	if err != nil {
		return err
	}
	for {
		record, err := input.Read()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		for i, field := range record {
			if _, err := setString.Call(i+1, field); err != nil {
				return err
			}
		}
		if _, err := insert.Call("executeUpdate"); err != nil {
			return err
		}
	}
}

// show prints a ResultSet as CSV.
func show(rows kopi.Value) error {
	description, err := rows.Call("getMetaData")
	if err != nil {
		return err
	}
	columns, err := kopi.As[int](description.Call("getColumnCount"))
	if err != nil {
		return err
	}
	output := csv.NewWriter(os.Stdout)
	for {
		if more, err := kopi.As[bool](rows.Call("next")); err != nil || !more {
			output.Flush()
			return errors.Join(err, output.Error())
		}
		record := make([]string, columns)
		for i := range record {
			field, err := kopi.As[*string](rows.Call("getString", i+1)) // nil for NULL
			if err != nil {
				return err
			} else if field != nil {
				record[i] = *field
			}
		}
		if err := output.Write(record); err != nil {
			return err
		}
	}
}
