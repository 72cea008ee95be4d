package expr

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
)

func sum(left, right operator) operator { return readOnly(pairs(left, right, add, true)) }

// changed returns a scalar like n, with its place, comments and own tag, but another value.
func (s scope) changed(n *node, kind yamldoc.Kind, text string) *node {
	s.m.Alloc(len(text))
	result := n.Shell(s.m)
	result.Kind, result.Value = kind, text
	return result
}

func (s scope) float(n *node) float64 {
	f, ok := yamldoc.ParseFloat(n.Value)
	if !ok {
		fail("cannot read '%.60s' as a number", n.Value)
	}
	return f
}

// calculate does arithmetic on two numbers, exactly if both are integers and exact is not nil.
func (s scope) calculate(a, b *node, exact func(z, x, y *big.Int) *big.Int, rough func(x, y float64) float64) *node {
	x, wholeX := yamldoc.ParseInt(a.Value)
	y, wholeY := yamldoc.ParseInt(b.Value)
	if exact == nil || !wholeX || !wholeY || a.Kind != yamldoc.Int || b.Kind != yamldoc.Int {
		return s.changed(a, yamldoc.Float, strconv.FormatFloat(rough(s.float(a), s.float(b)), 'g', -1, 64))
	}
	z := exact(new(big.Int), x, y)
	switch {
	case z.Sign() >= 0 && strings.HasPrefix(a.Value, "0x"):
		return s.changed(a, yamldoc.Int, "0x"+strings.ToUpper(z.Text(16)))
	case z.Sign() >= 0 && strings.HasPrefix(a.Value, "0o"):
		return s.changed(a, yamldoc.Int, "0o"+z.Text(8))
	}
	return s.changed(a, yamldoc.Int, z.String())
}

func add(s scope, a, b *node) *node {
	if a == nil || b == nil {
		if only := cmp.Or(a, b); only != nil {
			return only.Copy(s.m)
		}
		return nil
	}
	a = a.Resolved()
	if a.Kind == yamldoc.Sequence {
		return s.appended(a, b)
	}
	b = b.Resolved()
	when, isTime := s.timeOf(a)
	switch {
	case a.Kind == yamldoc.Null:
		return b.Copy(s.m).TakePlaceOf(a)
	case b.Kind == yamldoc.Null:
		return a.Copy(s.m)
	case a.Kind == yamldoc.Mapping && b.Kind == yamldoc.Mapping:
		result := s.extended(a)
		for key, value := range b.Pairs() {
			s.put(result, key, value)
		}
		return result
	case !a.IsScalar() || !b.IsScalar():
	case isTime:
		return s.shifted(a, when, b, +1)
	case a.Kind == yamldoc.String || b.Kind == yamldoc.String:
		return s.changed(a, yamldoc.String, s.concat(a.Value, b.Value))
	case a.IsNumber() && b.IsNumber():
		return s.calculate(a, b, (*big.Int).Add, func(x, y float64) float64 { return x + y })
	}
	fail("%s cannot be added to a %s", s.describe(b), s.describe(a))
	return nil
}

// extended returns a copy of a collection that is about to grow.
func (s scope) extended(n *node) *node {
	result := n.Copy(s.m)
	if len(n.Content) == 0 {
		result.Style = yamldoc.Plain
	}
	return result
}

func (s scope) appended(list, more *node) *node {
	result := s.extended(list)
	switch {
	case more.Resolved().Kind == yamldoc.Sequence:
		return s.addCopies(result, more.Resolved().Content...)
	case more.Kind == yamldoc.Null:
		return result
	}
	item := more.Copy(s.m)
	if len(list.Content) > 0 && list.Content[0].Kind == item.Kind {
		item.Style = list.Content[0].Style
	}
	return result.Add(item)
}

func subtract(s scope, a, b *node) *node {
	a, b = a.Resolved(), b.Resolved()
	when, isTime := s.timeOf(a)
	switch {
	case a.Kind == yamldoc.Null:
		return b.Copy(s.m).TakePlaceOf(a)
	case a.Kind == yamldoc.Sequence && b.Kind == yamldoc.Sequence:
		return s.filtered(a, func(item *node) bool {
			return !slices.ContainsFunc(b.Content, func(other *node) bool { return s.alike(item, other, 0) })
		})
	case isTime && b.IsScalar():
		return s.shifted(a, when, b, -1)
	case a.IsNumber() && b.IsNumber():
		return s.calculate(a, b, (*big.Int).Sub, func(x, y float64) float64 { return x - y })
	}
	fail("%s cannot be subtracted from %s", s.describe(b), s.describe(a))
	return nil
}

func divide(s scope, a, b *node) *node {
	a, b = a.Resolved(), b.Resolved()
	switch {
	case a.Kind == yamldoc.String && b.Kind == yamldoc.String:
		return s.split(a, b.Value)
	case !a.IsNumber() || !b.IsNumber():
		fail("%s cannot be divided by %s", s.describe(a), s.describe(b))
	}
	return s.calculate(a, b, nil, func(x, y float64) float64 { return x / y })
}

func modulo(s scope, a, b *node) *node {
	a, b = a.Resolved(), b.Resolved()
	switch {
	case !a.IsNumber() || !b.IsNumber():
		fail("%s cannot modulo by %s", s.describe(a), s.describe(b))
	case b.Kind == yamldoc.Int && s.float(b) == 0:
		fail("cannot modulo by 0")
	}
	return s.calculate(a, b, (*big.Int).Rem, math.Mod)
}

// multiply is *, which also merges. Its flags are the letters that may follow the star.
func multiply(flags string) calculation {
	how := merging{
		appends: strings.Contains(flags, "+"), deep: strings.Contains(flags, "d"), clobbers: strings.Contains(flags, "c"),
		onlyExisting: strings.Contains(flags, "?"), onlyNew: strings.Contains(flags, "n"),
	}
	return func(s scope, a, b *node) *node {
		a, b = a.Resolved(), b.Resolved()
		if a.Kind == yamldoc.Int && b.Kind == yamldoc.String {
			a, b = b, a
		}
		switch {
		case b.Kind == yamldoc.Null:
			return a.Copy(s.m)
		case !b.IsScalar() && (a.Kind == b.Kind || a.Kind == yamldoc.Null):
			result := a.Copy(s.m)
			how.merge(s, result, b, 0)
			if preamble := b.Notes().Preamble; preamble != "" && !how.onlyNew {
				result.Annotate(s.m).Preamble = preamble
			}
			return result
		case a.IsNumber() && b.IsNumber():
			return s.calculate(a, b, (*big.Int).Mul, func(x, y float64) float64 { return x * y })
		case a.Kind == yamldoc.String && b.Kind == yamldoc.Int && s.float(b) >= 0:
			times := int(min(s.float(b), 1<<53))
			s.m.Room(budget.Mul(len(a.Value), times))
			return s.changed(a, yamldoc.String, strings.Repeat(a.Value, times))
		}
		fail("cannot multiply %s with %s", a.Tag(), b.Tag())
		return nil
	}
}

// merging is how * merges.
type merging struct{ appends, deep, clobbers, onlyExisting, onlyNew bool }

// merge merges source into n, which is a copy.
func (how merging) merge(s scope, n, source *node, depth int) {
	s.m.Nest(depth, yamldoc.MaxDepth)
	bothLists := n.Kind == yamldoc.Sequence && source.Kind == yamldoc.Sequence
	switch {
	case source.Kind == yamldoc.Mapping && (!how.onlyNew || n.Kind == yamldoc.Mapping || n.Kind == yamldoc.Null):
		how.mergeMappings(s, n, source, depth)
	case bothLists && how.appends:
		s.overwrite(n, s.appended(n, source), false)
	case bothLists && how.deep:
		for i, item := range source.Content {
			if i < len(n.Content) {
				how.merge(s, n.Content[i], item, depth+1)
			} else {
				s.addCopies(n, item)
			}
		}
	case !how.onlyNew || n.Kind == yamldoc.Null:
		s.overwrite(n, source.Copy(s.m), how.clobbers)
		keepAnchor(s, n, source)
	}
}

func keepAnchor(s scope, n, source *node) {
	if anchor := source.Notes().Anchor; anchor != "" {
		n.Annotate(s.m).Anchor = anchor
	}
}

func (how merging) mergeMappings(s scope, n, source *node, depth int) {
	if n.Kind == yamldoc.Alias && n.Resolved().Kind == yamldoc.Mapping {
		s.overwrite(n, n.Resolved().Copy(s.m), false)
	}
	if n.Kind != yamldoc.Mapping {
		s.overwrite(n, source.Shell(s.m), how.clobbers)
	}
	if len(n.Content) == 0 {
		n.Style = yamldoc.Plain
	} else if !how.onlyNew {
		n.Style = max(n.Style, source.Style)
	}
	n.SetNotes(s.m, withComments(n.Notes(), source.Notes()))
	keepAnchor(s, n, source)
	for key, value := range source.Pairs() {
		at := n.Find(s.m, key.Value)
		switch {
		case at < 0 && how.onlyExisting:
			continue
		case at < 0:
			at = len(n.Content)
			n.Add(key.Copy(s.m), s.null())
		case !how.onlyNew:
			n.Content[at].Style = cmp.Or(n.Content[at].Style, key.Style)
			n.Content[at].SetNotes(s.m, withComments(n.Content[at].Notes(), key.Notes()))
		}
		how.merge(s, n.Content[at+1], value, depth+1)
	}
}
