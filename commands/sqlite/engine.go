package sqlite

import (
	"context"
	"encoding/binary"
	"reflect"
	"time"
	"unsafe"

	"github.com/ncruces/go-sqlite3"

	"github.com/vbash-dev/vbash/internal/budget"
)

// engine is the machine behind a connection: SQLite translated to Go, working on
// one slice of memory with every access checked against its length.
//
// The library keeps it private, but the budget needs it. SQLite notices an
// interrupt only between instructions, and one instruction, such as instr() on two
// long strings, can take hours. Nor does anything else tell how much memory is in use.
type engine interface {
	Slice() *[]byte
	Close() error
	Xsqlite3_malloc64(size int64) int32
	Xsqlite3_db_config(db, option, args int32) int32
}

// engineOf returns nil if a later version of the library is laid out otherwise.
func engineOf(conn *sqlite3.Conn) (e engine, handle int32) {
	fields := reflect.ValueOf(conn).Elem()
	wrapper, db := fields.FieldByName("wrp"), fields.FieldByName("handle")
	if wrapper.Kind() != reflect.Pointer || !db.CanUint() {
		return nil, 0
	}
	e, _ = reflect.NewAt(wrapper.Type().Elem(), wrapper.UnsafePointer()).Interface().(engine)
	return e, int32(db.Uint())
}

// useFifteenDigits makes 0.1+0.2 read as 0.3, as it did before SQLite 3.52.
func useFifteenDigits(e engine, handle int32) {
	const option = 1023 // SQLITE_DBCONFIG_FP_DIGITS, which takes an int and a pointer
	args := e.Xsqlite3_malloc64(8)
	binary.LittleEndian.PutUint64((*e.Slice())[args:], 15)
	e.Xsqlite3_db_config(handle, option, args)
}

// The watcher reads and writes the length of the engine's memory while the engine
// runs. It is one word, so either side sees some value that was written whole.

//go:norace
func memorySize(memory *[]byte) int { return (*[3]int)(unsafe.Pointer(memory))[1] }

// halt makes the engine's next access panic.
//
//go:norace
func halt(memory *[]byte) { (*[3]int)(unsafe.Pointer(memory))[1] = 0 }

const (
	watchPeriod = 2 * time.Millisecond
	// haltAfter is how long SQLite has to stop by itself, and roll back.
	haltAfter = 50 * time.Millisecond
)

// watch charges the engine's memory as it grows, and halts an engine that runs on
// after its command was stopped. It returns when closing is closed.
func watch(ctx context.Context, memory *[]byte, closing <-chan struct{}) {
	meter := budget.NewMeter(ctx)
	defer meter.Release()
	timer := time.NewTimer(watchPeriod)
	defer timer.Stop()
	var stopped time.Time
	for period := watchPeriod; ; timer.Reset(period) {
		select {
		case <-closing:
			return
		case <-timer.C:
		}
		switch grown := memorySize(memory) - int(meter.Held()); {
		case ctx.Err() == nil && grown > 0:
			charge(meter, grown)
			period = watchPeriod
		case ctx.Err() == nil:
			period = min(2*period, 5*watchPeriod)
		case stopped.IsZero():
			stopped = time.Now()
		case time.Since(stopped) > haltAfter:
			halt(memory)
		}
	}
}

// charge is Alloc for a goroutine that must outlive the limit.
func charge(meter *budget.Meter, n int) {
	defer func() { _ = recover() }() // it has stopped the run, which is all that is needed
	meter.Alloc(n)
}
