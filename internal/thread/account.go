package thread

import (
	"slices"

	"github.com/kopi-jvm/kopi/internal/memory/object"
	"github.com/kopi-jvm/kopi/internal/memory/raw"
)

// account says which entries of the lock stack belong to a frame whose locking is checked as it runs. The frame is known
// by its address, so its continuation is pinned meanwhile.
type account struct {
	frame raw.Address
	first int
}

// entriesOf returns the entries of the newest frame, and whether it has an account.
func (t *Thread) entriesOf(frame raw.Address) ([]lockEntry, bool) {
	n, locks := len(t.accounts), t.lockStack()
	if n == 0 || t.accounts[n-1].frame != frame {
		return nil, false
	}
	return locks[min(t.accounts[n-1].first, len(locks)):], true
}

// OpenAccount makes the monitors that are entered from now on belong to the newest frame, unless they do already.
func (t *Thread) OpenAccount(frame raw.Address) {
	if _, isOpen := t.entriesOf(frame); !isOpen {
		t.accounts = append(t.accounts, account{frame, len(t.lockStack())})
		t.Pins++
	}
}

// AccountHas reports whether the newest frame has entered a monitor, and not left it.
func (t *Thread) AccountHas(frame raw.Address, r object.Ref) bool {
	entries, _ := t.entriesOf(frame)
	return slices.ContainsFunc(entries, func(e lockEntry) bool { return e.object == r })
}

// AccountBalance counts the monitors that the newest frame has entered, and not left.
func (t *Thread) AccountBalance(frame raw.Address) int {
	entries, _ := t.entriesOf(frame)
	return len(entries)
}

// CloseAccount leaves those monitors, and reports whether there were any.
func (t *Thread) CloseAccount(frame raw.Address) bool {
	entries, isOpen := t.entriesOf(frame)
	if isOpen {
		t.accounts = t.accounts[:len(t.accounts)-1]
		t.Pins--
		t.ExitNewest(len(entries))
	}
	return len(entries) > 0
}
