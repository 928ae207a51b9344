package host

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

const unlimited = math.MaxUint64

type limits struct {
	memory, processors uint64
	readOnly           bool
}

// A group is the process's cgroup for one controller, as folders relative to the root of the file system.
type group struct {
	folder, mountPoint string
	unified, readOnly  bool // unified means cgroups 2
}

func readLimits(root fs.FS) limits {
	memberships, mounts := readFile(root, "proc/self/cgroup"), readFile(root, "proc/self/mountinfo")
	memory, cpu := findGroup(memberships, mounts, "memory"), findGroup(memberships, mounts, "cpu")
	return limits{
		readOnly: memory.readOnly && cpu.readOnly,
		memory: memory.tightest(func(folder string) uint64 {
			if memory.unified {
				return parseLimit(readFile(root, folder+"/memory.max"))
			}
			return parseLimit(readFile(root, folder+"/memory.limit_in_bytes"))
		}),
		processors: cpu.tightest(func(folder string) uint64 {
			if cpu.unified {
				quota, period, _ := strings.Cut(readFile(root, folder+"/cpu.max"), " ")
				return processorsFor(quota, period)
			}
			return processorsFor(readFile(root, folder+"/cpu.cfs_quota_us"), readFile(root, folder+"/cpu.cfs_period_us"))
		}),
	}
}

// tightest gives the least limit of a group and of its visible ancestors, whose limits bind it too.
func (g group) tightest(limitOf func(folder string) uint64) uint64 {
	least := uint64(unlimited)
	for folder := g.folder; folder != "" && folder != "."; folder = path.Dir(folder) {
		least = min(least, limitOf(folder))
		if folder == g.mountPoint {
			break
		}
	}
	return least
}

// findGroup gives the zero group if the controller isn't mounted.
func findGroup(memberships, mounts, controller string) group {
	name, unified := groupName(memberships, controller)
	var found group
	for line := range strings.Lines(mounts) {
		// proc_pid_mountinfo(5): ID PARENT DEVICE ROOT POINT OPTIONS ... - TYPE SOURCE SUPER-OPTIONS
		before, after, ok := strings.Cut(line, " - cgroup")
		if !ok {
			continue
		}
		mount := strings.Fields(before)
		superOptions := strings.TrimSpace(after[strings.LastIndexByte(after, ' ')+1:])
		if len(mount) < 6 || strings.HasPrefix(after, "2 ") != unified || !unified && !listHas(superOptions, controller) {
			continue
		}
		point := strings.TrimLeft(path.Clean(unescape(mount[4])), "/")
		g := group{folder: point, mountPoint: point, unified: unified, readOnly: listHas(mount[5], "ro")}
		below, inside := strings.CutPrefix(name+"/", strings.TrimSuffix(unescape(mount[3]), "/")+"/")
		if inside && !strings.Contains("/"+below, "/../") {
			g.folder = path.Join(point, below)
			return g
		}
		// A container may see its own group at the mount point while the name is still the host's.
		found = g
	}
	return found
}

// groupName reads lines of ID:CONTROLLERS:NAME. A controller that no line lists belongs to cgroups 2.
func groupName(memberships, controller string) (name string, unified bool) {
	for line := range strings.Lines(memberships) {
		switch fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3); {
		case len(fields) < 3:
		case listHas(fields[1], controller):
			return fields[2], false
		case fields[1] == "":
			name = fields[2]
		}
	}
	return name, true
}

// unescape undoes the octal escapes with which mountinfo writes spaces and backslashes.
func unescape(field string) string {
	if plain, err := strconv.Unquote(`"` + field + `"`); err == nil {
		return plain
	}
	return field
}

func listHas(list, item string) bool { return slices.Contains(strings.Split(list, ","), item) }

// processorsFor rounds a share of CPU time up to whole processors.
func processorsFor(quota, period string) uint64 {
	q, p := parseLimit(quota), parseLimit(period)
	if q == unlimited || p == unlimited {
		return unlimited
	}
	return (q-1)/p + 1
}

// parseLimit takes "max", "-1" and anything else that isn't a positive number as no limit.
func parseLimit(text string) uint64 {
	if n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64); err == nil && n > 0 {
		return n
	}
	return unlimited
}

func readFile(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, name) // an unreadable file sets no limit
	return string(data)
}
