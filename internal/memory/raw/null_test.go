package raw

import "testing"

// nullAddress is a variable so that the compiler can't know its value.
var nullAddress Address

func TestNullAddressIsNil(t *testing.T) {
	if p := At[int](nullAddress); p != nil {
		t.Errorf("At(0) compares unequal to nil")
	}
}
