package bc

// cost is what a stored number takes. An element that was never set has no digits.
func (x number) cost() int {
	if x.digits == nil {
		return 0
	}
	return elementCost + 8*len(x.digits.Bits())
}

// replace charges for storing x in place of old.
func (m *machine) replace(old, x number) {
	if growth := x.cost() - old.cost(); growth > 0 {
		m.kept.Alloc(growth)
	} else {
		m.kept.Free(-growth)
	}
}

// costOf returns what the locals of one call of f take.
func (f *function) costOf(locals []binding) int {
	total := 0
	for i, b := range locals {
		total += b.value.cost()
		if !f.locals[i].shared {
			for _, element := range b.array {
				total += element.cost()
			}
		}
	}
	return total
}
