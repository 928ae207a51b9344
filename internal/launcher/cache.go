package launcher

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/kopi-jvm/kopi/internal/warm"
)

func manageCache(arguments []string) error {
	var err error
	switch {
	case len(arguments) == 0:
		err = showCache()
	case len(arguments) == 1 && arguments[0] == "clear":
		err = warm.Clear()
	default:
		return errors.New("Usage: kopi cache [clear]\nShow the warm cache, or empty it. It is in $KOPI_CACHE, or else in the user's cache folder.")
	}
	if err != nil {
		return fmt.Errorf("Error: %w", err)
	}
	return nil
}

func showCache() error {
	folder, err := warm.Folder()
	if err != nil {
		return err
	}
	entries, err := warm.Entries()
	if err != nil {
		return err
	}
	mebibytes := func(size int64) string { return fmt.Sprintf("%.1f MiB", float64(size)/(1<<20)) }
	var total int64
	for _, e := range entries {
		total += e.Size
	}
	fmt.Printf("%s: %s\n", folder, mebibytes(total))
	if len(entries) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "PROGRAM\tJDK\tCLASSES\tSIZE\tLAST USED")
	for _, e := range entries {
		quoted := strconv.Quote(cmp.Or(e.Program, "(boot image)")) // so that a name can't drive the terminal
		_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", quoted[1:len(quoted)-1], e.JDK, e.Classes, mebibytes(e.Size), e.Used.Format(time.DateTime))
	}
	return table.Flush()
}
