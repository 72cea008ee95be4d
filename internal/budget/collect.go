package budget

// collector accounts for the values of an engine whose programs drop them silently.
//
// What the engine lets go of is loose: it may be alive or dead. Loose bytes are not
// charged, so garbage can never stop a run. Instead they bring the next count nearer,
// and the count charges what is really alive. Counts come often enough that all the
// loose bytes of a run stay well under its limit.
type collector struct {
	count func(*Census)

	live     int64 // what the last count found, which is charged
	loose    int64 // let go of since then
	reported int64 // the part of loose that the account knows of

	survival float64 // the share of what was loose that the last count found alive
}

const (
	// looseBatch keeps small amounts off the account's atomic counters.
	looseBatch = 64 << 10
	// leastBetweenCounts spares small runs any count at all.
	leastBetweenCounts = 1 << 20
)

// Collect makes the meter serve an engine with garbage-collected values. count adds
// up what the engine can still reach, of all that it has let go of. It may be
// called from any Alloc or LetGo, and must not charge the meter itself.
func (m *Meter) Collect(count func(*Census)) {
	if m.collector == nil {
		m.collector = new(collector)
	}
	m.collector.count = count
}

// LetGo is FreeTo for charges that may still be alive, if the function given to
// Collect can reach them.
func (m *Meter) LetGo(mark int64) {
	if m.held > mark {
		m.letGo(mark)
	}
}

func (m *Meter) letGo(mark int64) {
	c, shared := m.collector, m.b.account
	c.loose += m.held - mark
	m.FreeTo(mark)
	if c.loose-c.reported < looseBatch {
		return
	}
	allLoose := shared.loose.Add(c.loose - c.reported)
	c.reported = c.loose
	m.b.notePeak(min(shared.held.Load()+int64(c.survival*float64(c.loose)), m.b.Limits.Memory))

	limit, size := m.b.Limits.Memory, c.live+m.held
	hasGrown := c.loose > max(15*size, leastBetweenCounts)
	isCrowded := allLoose > limit/4 || shared.held.Load()+allLoose > limit
	// A count takes time in proportion to size, so even a crowded run waits in proportion.
	if hasGrown || isCrowded && c.loose > size/8 {
		m.recount()
	}
}

// recount charges what the engine holds now, in place of what it held before.
func (m *Meter) recount() {
	c := m.collector
	census := Census{meter: m}
	c.count(&census)
	live := census.bytes
	growth := max(live-c.live, 0)
	if !m.b.reserve(growth) {
		m.Exceed(Memory, m.b.Limits.Memory)
	}
	c.live += growth
	c.survival = min(float64(growth)/float64(c.loose+1), 1)
	c.settle(m.b.account, live)
}

// settle gives back all that is charged beyond live, and forgets what was loose.
func (c *collector) settle(shared *account, live int64) {
	shared.held.Add(live - c.live)
	shared.loose.Add(-c.reported)
	c.live, c.loose, c.reported = live, 0, 0
}

// reserveAfterCount tries a refused charge again, in case the engine has dropped
// values since they were last counted.
func (m *Meter) reserveAfterCount(n int64) bool {
	if m.collector == nil || m.collector.live == 0 {
		return false
	}
	m.recount()
	return m.b.reserve(n)
}
