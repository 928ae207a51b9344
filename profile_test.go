package kopi_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

func TestJavaAndGoProfilesRunTogether(t *testing.T) {
	if !inChild(t) {
		return
	}
	path := filepath.Join(t.TempDir(), "java.pb.gz")
	check(t, start("--profile="+path))
	var ofGo bytes.Buffer
	check(t, pprof.StartCPUProfile(&ofGo))
	for range 4 {
		check(t, spinInJava())
	}
	pprof.StopCPUProfile()
	if counters, _ := filepath.Glob("/tmp/hsperfdata_*/" + strconv.Itoa(os.Getpid())); len(counters) > 0 {
		t.Error("a host that may never shut the VM down has published", counters)
	}
	check(t, vm.Shutdown())
	ofJava, err := os.ReadFile(path)
	check(t, err)
	for want, data := range map[string][]byte{"spinInJava": ofGo.Bytes(), "Fixture.spin": ofJava} {
		p, err := profile.ParseData(data)
		if check(t, err); !strings.Contains(p.String(), want) {
			t.Errorf("no sample in %s:\n%s", want, p)
		}
	}
}
