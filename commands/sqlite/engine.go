package sqlite

import (
	"context"
	"encoding/binary"
	"reflect"
	"time"
	"unsafe"

	"github.com/ncruces/go-sqlite3"
	wasm "github.com/ncruces/go-sqlite3-wasm/v6"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
)

// engine is the machine behind a connection: SQLite translated to Go, working on
// one slice of memory with every access checked against its length.
//
// The library keeps it private, but the sandbox needs it: to charge memory before
// it is taken, to supply the clock, and to stop it. SQLite notices an interrupt only
// between instructions, and one, such as instr() on two long strings, can take hours.
type engine interface {
	wasm.Memory
	Close() error
	Xsqlite3_malloc64(size int64) int32
	Xsqlite3_db_config(db, option, args int32) int32
}

// private returns a field of the struct that object points to, or nil if it has no such field.
func private[T any](object reflect.Value, name string) *T {
	if object.Kind() != reflect.Pointer {
		return nil
	}
	field := object.Elem().FieldByName(name)
	if !field.IsValid() || field.Type() != reflect.TypeFor[T]() {
		return nil
	}
	return (*T)(field.Addr().UnsafePointer())
}

// adopt puts a connection's engine under a meter and the sandbox's clock. It returns
// nil if a later version of the library is laid out otherwise.
func adopt(conn *sqlite3.Conn, meter *budget.Meter, sys system.System) engine {
	fields := reflect.ValueOf(conn).Elem()
	wrapper, handle := fields.FieldByName("wrp"), fields.FieldByName("handle")
	if wrapper.Kind() != reflect.Pointer || !handle.CanUint() {
		return nil
	}
	wrapper = reflect.NewAt(wrapper.Type().Elem(), wrapper.UnsafePointer())
	e, ok := wrapper.Interface().(engine)
	module := wrapper.Elem().FieldByName("Module")
	memory, env := private[wasm.Memory](module, "memImp"), private[wasm.Xenv](module, "_env")
	if !ok || memory == nil || env == nil {
		return nil
	}
	useFifteenDigits(e, int32(handle.Uint()))
	*memory, *env = meteredMemory{*memory, meter}, sandboxEnv{*env, e.Slice(), sys}
	return e
}

// useFifteenDigits makes 0.1+0.2 read as 0.3, as it does in Debian's sqlite3.
func useFifteenDigits(e engine, handle int32) {
	const option = 1023 // SQLITE_DBCONFIG_FP_DIGITS, which takes an int and a pointer
	args := e.Xsqlite3_malloc64(8)
	binary.LittleEndian.PutUint64((*e.Slice())[args:], 15)
	e.Xsqlite3_db_config(handle, option, args)
}

type meteredMemory struct {
	wasm.Memory
	meter *budget.Meter
}

func (m meteredMemory) Grow(pages, most int64) int64 {
	m.meter.Check()
	m.meter.Alloc(budget.Mul(int(pages), 64<<10))
	return m.Memory.Grow(pages, most)
}

// sandboxEnv answers the engine's questions about time and chance.
type sandboxEnv struct {
	wasm.Xenv
	memory *[]byte
	sys    system.System
}

func (e sandboxEnv) Xgo_current_time_64(_, result int32) int32 {
	const unixEpoch = 210_866_760_000_000 // as a Julian day, in milliseconds
	binary.LittleEndian.PutUint64((*e.memory)[uint32(result):], uint64(e.sys.Now().UnixMilli()+unixEpoch))
	return 0
}

func (e sandboxEnv) Xgo_randomness(_, size, result int32) int32 {
	seed := make([]byte, size)
	e.sys.Random(seed)
	return int32(copy((*e.memory)[uint32(result):], seed))
}

// halt makes a running engine's next access panic. It races with the engine by design:
// the length is one word, so either side sees some value that was written whole.
//
//go:norace
func halt(memory *[]byte) { (*[3]int)(unsafe.Pointer(memory))[1] = 0 }

// haltAfter is how long SQLite has to stop by itself.
const haltAfter = 50 * time.Millisecond

// watch halts an engine that runs on after its command was stopped. It returns when closing is closed.
func watch(ctx context.Context, memory *[]byte, closing <-chan struct{}) {
	select {
	case <-closing:
		return
	case <-ctx.Done():
	}
	ticker := time.NewTicker(haltAfter)
	defer ticker.Stop()
	for {
		select {
		case <-closing:
			return
		case <-ticker.C:
			halt(memory)
		}
	}
}
