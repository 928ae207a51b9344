package thread

import "github.com/kopi-jvm/kopi/internal/memory/raw"

// Watch says in which of a thread's frames an interpreter that can step reports each instruction. The zero value
// covers none. It is the negative of the lowest frame pointer that it covers, so one addition tests a frame.
type Watch raw.Address

// WatchAll covers every frame.
const WatchAll = ^Watch(0)

// WatchFrom covers the frames at an address and above, which are the older ones.
func WatchFrom(fp raw.Address) Watch { return Watch(-fp) }
