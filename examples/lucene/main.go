// Lucene indexes the paragraphs of text files with Apache Lucene 8, and prints those that best match a query.
//
//	apt-get install liblucene8-java
//	go run ./examples/lucene 'collector AND "young generation"' docs/*.md
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kopi-jvm/kopi"
)

var (
	jars = flag.String("jars", "/usr/share/java", "the folder of Lucene's jars")
	most = flag.Int("n", 3, "how many matches to print")
)

// must ends the program at any error. A server would return them.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() < 2 {
		log.Fatal("usage: lucene [-jars FOLDER] [-n COUNT] QUERY FILE...")
	}
	var classPath []string
	for _, part := range []string{"core", "queryparser"} {
		found := must(filepath.Glob(filepath.Join(*jars, "lucene-"+part+"-8*.jar")))
		if len(found) == 0 {
			log.Fatalf("%s has no lucene-%s-8*.jar: install liblucene8-java, or use -jars", *jars, part)
		}
		classPath = append(classPath, found[0])
	}
	vm := must(kopi.Start(nil, kopi.ClassPath(classPath...)))
	lucene := func(name string) kopi.Class { return must(vm.Class("org.apache.lucene." + name)) }

	directory := must(lucene("store.ByteBuffersDirectory").New())
	analyzer := must(lucene("analysis.standard.StandardAnalyzer").New())
	writer := must(lucene("index.IndexWriter").New(directory, must(lucene("index.IndexWriterConfig").New(analyzer))))
	textField, storedField := lucene("document.TextField"), lucene("document.StoredField")
	stored := must(lucene("document.Field$Store").Get("YES"))

	// Each file has its own goroutine, and they share the writer.
	var files sync.WaitGroup
	for _, path := range flag.Args()[1:] {
		files.Go(func() {
			line := 1
			for paragraph := range strings.SplitSeq(string(must(os.ReadFile(path))), "\n\n") {
				must(writer.Call("addDocument", []kopi.Value{ // a slice serves as the Iterable of fields
					must(textField.New("text", paragraph, stored)),
					must(storedField.New("place", fmt.Sprint(path, ":", line))),
				}))
				line += strings.Count(paragraph, "\n") + 2
			}
		})
	}
	files.Wait()
	must(writer.Call("close"))

	searcher := must(lucene("search.IndexSearcher").New(must(lucene("index.DirectoryReader").Call("open", directory))))
	parser := must(lucene("queryparser.classic.QueryParser").New("text", analyzer))
	top := must(searcher.Call("search", must(parser.Call("parse", flag.Arg(0))), *most))
	for _, hit := range must(kopi.As[[]kopi.Value](top.Get("scoreDocs"))) {
		document := must(searcher.Call("doc", must(hit.Get("doc"))))
		first, _, _ := strings.Cut(must(kopi.As[string](document.Call("get", "text"))), "\n")
		fmt.Printf("%.2f %v: %s\n", must(kopi.As[float64](hit.Get("score"))), must(document.Call("get", "place")), first)
	}
	if err := vm.Shutdown(); err != nil { // which also saves what makes the next run start warm
		log.Fatal(err)
	}
}
