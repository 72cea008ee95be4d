package cache

import "testing"

func TestKeepsWhatIsUsedWithinItsBounds(t *testing.T) {
	for name, c := range map[string]*Cache[int, int]{
		"entries": {Entries: 4, Bytes: 1000},
		"bytes":   {Entries: 1000, Bytes: 40},
	} {
		used := new(int)
		c.Put(0, used, 10)
		for key := 1; key < 100; key++ {
			c.Put(key, new(int), 10)
			if c.Get(0) != used {
				t.Fatalf("%s: a value in use was dropped at %d", name, key)
			}
			if n := len(c.young) + len(c.old); n > 8 {
				t.Fatalf("%s: %d values are kept", name, n)
			}
		}
		if c.Get(1) != nil || c.Get(99) == nil {
			t.Errorf("%s: want the oldest value dropped and the newest kept", name)
		}
	}
}
