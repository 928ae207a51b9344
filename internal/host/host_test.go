package host

import (
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/kopi-jvm/kopi/internal/flags"
)

func TestLimits(t *testing.T) {
	const (
		groups, mounts = "proc/self/cgroup", "proc/self/mountinfo"
		unified        = "21 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 21 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"
	)
	for name, c := range map[string]struct {
		files map[string]string
		want  limits
	}{
		"no cgroups": {nil, limits{unlimited, unlimited, false}},
		"2 without limits": {map[string]string{groups: "0::/a\n", mounts: unified, "cg/a/memory.max": "max\n", "cg/a/cpu.max": "max 100000\n"},
			limits{unlimited, unlimited, false}},
		"2 bound by a parent": {map[string]string{groups: "0::/a/b:c\n", mounts: unified,
			"cg/a/b:c/memory.max": "900\n", "cg/a/memory.max": "500\n", "cg/a/b:c/cpu.max": "150000 100000\n", "cg/a/cpu.max": "400000 100000\n"},
			limits{500, 2, false}},
		"2 in a namespace": {map[string]string{groups: "0::/\n", mounts: `30 21 0:26 / /c\040g ro - cgroup2 cgroup rw`, "c g/memory.max": "700\n", "c g/cpu.max": "1000 100000\n"},
			limits{700, 1, true}},
		"2 outside the namespace": {map[string]string{groups: "0::/../a\n", mounts: unified, "a/memory.max": "1\n", "cg/memory.max": "700\n"},
			limits{700, unlimited, false}},
		"1 beside 2": {map[string]string{
			groups: "5:cpuset:/\n4:cpu,cpuacct:/docker/a\n3:memory:/docker/a/b\n0::/\n",
			mounts: unified + "31 30 0:27 / /set ro - cgroup cgroup rw,cpuset\n32 30 0:28 /docker/a /cpu ro - cgroup cgroup rw,cpu,cpuacct\n" +
				"33 30 0:29 /docker/a /memory ro - cgroup cgroup rw,memory\n",
			"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n", "cg/memory.max": "1\n",
			"memory/memory.limit_in_bytes": "9223372036854771712\n", "memory/b/memory.limit_in_bytes": "600\n"},
			limits{600, 3, true}},
		"malformed": {map[string]string{groups: "junk\n0::/\n", mounts: " - cgroup2 \n" + unified, "cg/memory.max": "-1", "cg/cpu.max": "5 0"},
			limits{unlimited, unlimited, false}},
	} {
		root := fstest.MapFS{}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := readLimits(root); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestOptionsOverrideTheContainer(t *testing.T) {
	actual := container
	t.Cleanup(func() { container = actual })
	container = func() limits { return limits{memory: 1 << 20, processors: 1} }
	o := flags.Default()
	check := func(processors int, memory uint64) {
		t.Helper()
		if Processors(o) != processors || Memory(o) != memory {
			t.Errorf("got %d and %d, want %d and %d", Processors(o), Memory(o), processors, memory)
		}
	}
	check(1, 1<<20)
	if !Containerized() {
		t.Error("a memory limit doesn't count as a container")
	}
	o.UseContainerSupport = false
	check(runtime.NumCPU(), physicalMemory())
	o.ActiveProcessorCount, o.MaxRAM = 99, 5
	check(99, 5)
}
