package tool

// EachInput calls f on each operand, or on standard input, and reports those
// that cannot be read as cat does. It returns the command's status.
func (c *Call) EachInput(f func(r *Reader, name string)) int {
	status := 0
	for _, name := range c.Inputs() {
		r, err := c.Open(name)
		if err == nil {
			f(r, name)
			err = r.Err()
			r.Close()
		}
		if err != nil {
			status = c.FileError(name, err)
		}
	}
	return status
}

// MustOpen opens an input that the command cannot do without.
func (c *Call) MustOpen(name string) *Reader {
	r, err := c.Open(name)
	if err != nil {
		c.Exit(c.FileError(name, err))
	}
	return r
}

// WantOperands ends the command unless it has from least to most operands.
func (c *Call) WantOperands(least, most int) {
	switch n := len(c.Operands); {
	case n > most:
		c.Exit(c.UsageError("extra operand %s", QuoteText(c.Operands[most])))
	case n == 0 && least > 0:
		c.Exit(c.UsageError("missing operand"))
	case n < least:
		c.Exit(c.UsageError("missing operand after %s", QuoteText(c.Operands[n-1])))
	}
}

// RawOperands returns the operands of a command that has no options.
func (c *Call) RawOperands() []string {
	args := c.Operands
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		c.Exit(c.UsageError("missing operand"))
	}
	return args
}
