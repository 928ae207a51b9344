package test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kopi-jvm/kopi/internal/jdk"
	"github.com/kopi-jvm/kopi/test/runner"
)

var sparkPrefix = flag.String("spark", "", "a conda environment with pyspark and openjdk, for TestSpark")

const sparkExecutors = 2

// sparkSettings keep Spark on loopback, and make a failed task fail the job instead of running again. The time-outs
// are long so that a busy machine loses no worker.
const sparkSettings = `
spark.driver.host localhost
spark.driver.bindAddress 127.0.0.1
spark.ui.enabled false
spark.master.rest.enabled false
spark.task.maxFailures 1
spark.stage.maxConsecutiveAttempts 1
spark.network.timeout 600s
spark.worker.timeout 600
spark.cores.max 2
spark.scheduler.minRegisteredResourcesRatio 1
spark.sql.shuffle.partitions 8
`

func TestSpark(t *testing.T) {
	if *sparkPrefix == "" {
		t.Skip("make test-spark installs Spark and runs this")
	}
	prefix := must(filepath.Abs(*sparkPrefix))(t)
	found := must(filepath.Glob(filepath.Join(prefix, "lib/python*/site-packages/pyspark")))(t)
	if len(found) == 0 {
		t.Fatal(prefix, "has no pyspark")
	}
	s := spark{suite: newSuite(t, must(jdk.Find(filepath.Join(prefix, "lib/jvm")))(t), nil), installed: found[0], built: t.TempDir()}
	s.Limit = 10 * time.Minute
	t.Setenv("KOPI_CACHE", t.TempDir())
	for _, command := range [][]string{
		{s.Tool("javac"), "-proc:none", "-cp", s.installed + "/jars/*", "-d", "classes", must(filepath.Abs("testdata/SparkJob.java"))(t)},
		{s.Tool("jar"), "cfe", "job.jar", "SparkJob", "-C", "classes", "."},
		{buildKopi(t), "home", "home"},
	} {
		check(t, s.Command(t.Context(), s.built, command...).Failure())
	}

	want := s.submit(t, "HotSpot", s.JDK.Home)
	if !strings.Contains(want, "sort-merge join:\n[2000000,") {
		t.Fatalf("on HotSpot the join lacks rows:\n%s", want)
	}
	for _, name := range []string{"Kopi, first run", "Kopi, second run"} {
		got := s.submit(t, name, filepath.Join(s.built, "home"))
		if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
			t.Errorf("%s: standard output (-java +kopi):\n%s", name, diff)
		}
	}
}

type spark struct {
	*suite
	installed string // Spark's own folder
	built     string // holds job.jar
}

// submit runs the job with a JAVA_HOME, logs what it used, and returns what it printed.
func (s spark) submit(t *testing.T, name, javaHome string) string {
	// Executors work under SPARK_HOME, so each run has its own.
	folder := t.TempDir()
	for _, part := range []string{"bin", "jars"} {
		check(t, os.Symlink(filepath.Join(s.installed, part), filepath.Join(folder, part)))
	}
	check(t, os.WriteFile(filepath.Join(folder, "settings"), []byte(sparkSettings), 0o644))
	// Hadoop looks up the machine's own name, which this keeps from a name server.
	check(t, os.WriteFile(filepath.Join(folder, "hosts"), fmt.Appendln(nil, "127.0.0.1 localhost", must(os.Hostname())(t)), 0o644))
	r := s.Command(t.Context(), folder, "env", "JAVA_HOME="+javaHome, "JAVA_TOOL_OPTIONS=-Djdk.net.hosts.file="+folder+"/hosts",
		"SPARK_HOME="+folder, "SPARK_CONF_DIR="+folder, "SPARK_LOCAL_DIRS="+folder, "SPARK_SCALA_VERSION=2.13",
		"SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=localhost",
		"bin/spark-submit", "--master", fmt.Sprintf("local-cluster[%d,1,1024]", sparkExecutors), "--properties-file", "settings",
		filepath.Join(s.built, "job.jar"))
	checkExecutors(t, name, folder, r)

	java := must(filepath.EvalSymlinks(filepath.Join(javaHome, "bin/java")))(t)
	var peaks []int
	total := 0
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(folder, "processes")))(t))) {
		kib, executable, _ := strings.Cut(strings.TrimSpace(line), " ")
		if executable != java {
			t.Errorf("%s: a process runs %s, want %s", name, executable, java)
		}
		mib := must(strconv.Atoi(kib))(t) >> 10
		peaks, total = append(peaks, mib), total+mib
	}
	if len(peaks) != 1+sparkExecutors {
		t.Fatalf("%s: %d processes, want a driver and %d executors", name, len(peaks), sparkExecutors)
	}
	t.Logf("%-16s %5.1f s %5d MiB (driver %d, executors %d)", name, r.Wall.Seconds(), total, peaks[0], peaks[1:])
	return r.Stdout
}

// checkExecutors requires that the job succeeded, that each executor took part, and that Spark replaced none.
func checkExecutors(t *testing.T, name, folder string, r runner.Result) {
	logs := must(filepath.Glob(filepath.Join(folder, "work/*/*/stderr")))(t)
	for _, path := range logs {
		if log := string(must(os.ReadFile(path))(t)); r.Err != nil || !strings.Contains(log, "Finished task") {
			t.Errorf("%s: the job failed, or this executor finished no task:\n%.8000s", name, withoutInfo(log))
		}
	}
	if r.Err != nil || len(logs) != sparkExecutors {
		t.Fatalf("%s: exit: %v, with %d executors started:\n%.8000s", name, r.Err, len(logs), withoutInfo(r.Stderr))
	}
}

func withoutInfo(log string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool { return strings.Contains(line, " INFO ") }), "\n")
}
