package jdk

import (
	"os"
	"strings"
)

// ExpandWildcards replaces each FOLDER/* in a class path with the jars in that folder, if it has any.
func ExpandWildcards(classPath string) string {
	if !strings.Contains(classPath, "*") {
		return classPath
	}
	entries := strings.Split(classPath, ":")
	for i, entry := range entries {
		folder, ok := strings.CutSuffix(entry, "*")
		if !ok || folder != "" && !strings.HasSuffix(folder, "/") {
			continue
		}
		if _, err := os.Stat(entry); err != nil { // a file may be named *
			if jars := jarsIn(folder); len(jars) > 0 {
				entries[i] = strings.Join(jars, ":")
			}
		}
	}
	return strings.Join(entries, ":")
}

// jarsIn keeps the folder's own order, as java does, so that the same one of two rival classes wins.
func jarsIn(folder string) []string {
	dir, err := os.Open(folder + ".")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // as in java, what can't be read isn't on the path
	var jars []string
	for _, name := range names {
		if (strings.HasSuffix(name, ".jar") || strings.HasSuffix(name, ".JAR")) && !strings.Contains(name, ":") {
			jars = append(jars, folder+name)
		}
	}
	return jars
}
