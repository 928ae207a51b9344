package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// testExamples makes the programs in examples the user's own, in a module that gets Kopi with go get, and runs them.
func testExamples(t *testing.T, u user) {
	check(t, os.CopyFS(filepath.Join(u.folder, "examples"), os.DirFS("../examples")))
	u.run(t, "go", "mod", "init", "example.com/outside")
	u.run(t, "go", "get", module+"@latest")
	t.Run("lucene", func(t *testing.T) { testLucene(t, u) })
	t.Run("h2", func(t *testing.T) { testH2(t, u) })
}

// buildExample builds one of those programs, and then skips the test if Debian's jar for it is missing.
func buildExample(t *testing.T, u user, name, jar string) string {
	program := filepath.Join(u.folder, name)
	u.run(t, "env", "CGO_ENABLED=0", "go", "build", "-o", program, "./examples/"+name)
	if len(must(filepath.Glob(jar))(t)) == 0 {
		t.Skipf("there is no %s", jar)
	}
	return program
}

func testLucene(t *testing.T, u user) {
	lucene := buildExample(t, u, "lucene", "/usr/share/java/lucene-core-8*.jar")
	check(t, os.WriteFile(filepath.Join(u.folder, "a.txt"), []byte("Green tea\n\nBlack coffee,\nno sugar\n"), 0o600))
	check(t, os.WriteFile(filepath.Join(u.folder, "b.txt"), []byte("Coffee with milk\n"), 0o600))
	got := u.run(t, lucene, "coffee -milk", "a.txt", "b.txt")
	if _, match, _ := strings.Cut(got, " "); match != "a.txt:3: Black coffee,\n" {
		t.Errorf("got %q", got)
	}
}

func testH2(t *testing.T, u user) {
	h2 := buildExample(t, u, "h2", "/usr/share/java/h2.jar")
	query := func(sql string) string {
		cmd := u.command(t, h2, sql)
		cmd.Stdin = strings.NewReader("city,sales\nOslo,3\nSão Paulo,5\nOslo,4\n")
		output, _ := cmd.CombinedOutput()
		return string(output)
	}
	if got := query("SELECT city, SUM(CAST(sales AS INT)), NULL FROM data GROUP BY city ORDER BY city"); got != "Oslo,7,\nSão Paulo,5,\n" {
		t.Errorf("got %q", got)
	}
	wantText(t, query("SELECT absent FROM data"), `SQL error 42S22: Column "ABSENT" not found`)
}

func TestFirstCallOfTheDocs(t *testing.T) {
	_, program, _ := strings.Cut(string(must(os.ReadFile("../docs/embedding.md"))(t)), "```go\n")
	program, _, _ = strings.Cut(program, "```")
	u := newUser(t)
	source := filepath.Join(u.folder, "main.go")
	check(t, os.WriteFile(source, []byte(program), 0o600))
	if got := u.run(t, "go", "-C", checkout(t), "run", source); got != "7 <nil>\n" {
		t.Errorf("got %q", got)
	}
}
