package perl

import "github.com/vbash-dev/vbash/internal/budget"

func (m *machine) newVariable() *variable {
	v := &variable{scalar: new(value), hash: map[string]*value{}}
	m.variables = append(m.variables, v)
	return v
}

// countLive counts what the variables hold. Each turn of a loop lets go of its charges.
func (m *machine) countLive(c *budget.Census) {
	for _, v := range m.variables {
		c.Own(&v.scalar.s)
		c.Add(valueCost * (len(v.items) + 2*len(v.hash)))
		for _, item := range v.items {
			if item != nil {
				c.Own(&item.s)
			}
		}
		for key, item := range v.hash {
			c.Own(&key)
			c.Own(&item.s)
			v.hash[key] = item // This replaces the key with its copy.
		}
	}
}
