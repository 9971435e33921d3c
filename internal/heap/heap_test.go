package heap

import "testing"

const mb = 1 << 20

func TestOnlyASmallHeapGetsMoreRoom(t *testing.T) {
	for live, want := range map[uint64]int{0: 600, 12 * mb: 200, 24 * mb: 100, 2000 * mb: 100} {
		if got := percent(live); got != want {
			t.Errorf("with %d MB: %d%%, want %d%%", live/mb, got, want)
		}
	}
}

func TestMemoryIsGivenBackOnceAfterABurst(t *testing.T) {
	var b bursts
	for _, look := range []struct {
		what            string
		allocated, live uint64
		want            bool
	}{
		{"a burst", 100 * mb, 40 * mb, false},
		{"its end", 100 * mb, 40 * mb, true},
		{"idle", 100 * mb, 40 * mb, false},
		{"a small change", 103 * mb, 40 * mb, false},
		{"its end", 103 * mb, 40 * mb, false},
		{"a burst that is small beside the heap", 150 * mb, 400 * mb, false},
		{"its end", 150 * mb, 400 * mb, false},
	} {
		if got := b.ended(look.allocated, look.live); got != look.want {
			t.Errorf("%s, at %d MB: released=%t", look.what, look.allocated/mb, got)
		}
	}
}
