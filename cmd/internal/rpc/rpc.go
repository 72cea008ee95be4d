// Package rpc serves sandboxes over JSON-RPC 2.0, one message a line. It is the other
// side of the clients in sdk, and docs/protocol.md describes what it answers.
package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/handler"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/curl"
	"github.com/vbash-dev/vbash/vfs"
)

// protocolVersion changes only if a client of the old one would break.
const protocolVersion = 1

// Extras are the optional commands that a client asks for.
type Extras struct {
	Python, JavaScript bool
	Network            []curl.Rule
}

// Options describes a server.
type Options struct {
	Version string
	// Commands returns the commands that a sandbox has besides the standard ones.
	Commands func(context.Context, Extras) ([]commands.Command, error)
	// MaxMessage bounds the bytes in one line from the client. The default is 128 MiB.
	MaxMessage int
}

type server struct {
	Options
	rpc     *jrpc2.Server
	running atomic.Int64 // requests

	mu      sync.Mutex
	objects map[int64]any // each is a *box, a *session, a *vbash.Checkpoint or a *call
	lastID  int64
}

// Serve answers requests until in ends, and then stops those that are still running.
func Serve(in io.Reader, out io.Writer, o Options) error {
	if o.MaxMessage == 0 {
		o.MaxMessage = 128 << 20
	}
	s := &server{Options: o, objects: map[int64]any{}}
	// A script waits for the client's commands, which make requests of their own, so any
	// bound on concurrency could deadlock.
	s.rpc = jrpc2.NewServer(s.methods(), &jrpc2.ServerOptions{AllowPush: true, DisableBuiltin: true, Concurrency: math.MaxInt32})
	return s.rpc.Start(newLines(in, out, o.MaxMessage, s.linger)).Wait()
}

// linger gives short requests time to be answered after the input has ended.
func (s *server) linger() {
	const step, most = 20 * time.Millisecond, 500 * time.Millisecond
	for waited, idle := time.Duration(0), 0; waited < most && idle < 2; waited += step {
		time.Sleep(step)
		idle++
		if s.running.Load() > 0 {
			idle = 0
		}
	}
}

func (s *server) methods() handler.Map {
	return handler.Map{
		"hello": method(s, s.hello), "create": method(s, s.create), "shell": method(s, s.shell), "release": method(s, s.release),
		"exec": method(s, s.exec), "cancel": method(s, s.cancel), "stdin": method(s, s.stdin), "define": method(s, s.define),
		"readFile": method(s, s.readFile), "writeFile": method(s, s.writeFile), "stat": method(s, s.stat), "readDir": method(s, s.readDir),
		"fork": method(s, s.fork), "checkpoint": method(s, s.checkpoint), "rollback": method(s, s.rollback),
		"changes": method(s, s.changes), "diff": method(s, s.diff), "pending": method(s, s.pending), "apply": method(s, s.apply),
		"save": method(s, s.save), "load": method(s, s.load), "tools": method(s, s.tools), "callTool": method(s, s.callTool),
	}
}

// method makes a handler of a function. A parameter that it does not know is an error, and
// a panic fails the one request.
func method[P any](s *server, f func(context.Context, P) (any, error)) jrpc2.Handler {
	return func(ctx context.Context, req *jrpc2.Request) (result any, err error) {
		s.running.Add(1)
		defer s.running.Add(-1)
		defer func() {
			if r := recover(); r != nil {
				err = jrpc2.Errorf(jrpc2.InternalError, "internal error: %v", r)
			}
		}()
		var params P
		if req.HasParams() {
			decoder := json.NewDecoder(strings.NewReader(req.ParamString()))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(&params); err != nil {
				return nil, invalid("%s: %v", req.Method(), err)
			}
		}
		result, err = f(ctx, params)
		return result, wireError(err)
	}
}

func invalid(format string, args ...any) error {
	return jrpc2.Errorf(jrpc2.InvalidParams, format, args...)
}

// codeFailed is the code of a request that was understood and could not be carried out.
const codeFailed = 1

// failure is the data of such an error.
type failure struct {
	Kind      string          `json:"kind"`
	Conflicts []wireObjection `json:"conflicts,omitempty"`
	Refused   []wireObjection `json:"refused,omitempty"`
}

type wireObjection struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// errorKinds names the errors that a client may want to tell apart. The first match counts.
var errorKinds = []struct {
	err  error
	kind string
}{
	{fs.ErrNotExist, "ENOENT"}, {fs.ErrExist, "EEXIST"}, {vfs.ErrIsDir, "EISDIR"}, {vfs.ErrNotDir, "ENOTDIR"}, {vfs.ErrReadOnly, "EROFS"},
	{fs.ErrPermission, "EACCES"}, {vfs.ErrIO, "EIO"}, {vbash.ErrSnapshot, "snapshot"}, {vfs.ErrNoFork, "noFork"}, {context.Canceled, "cancelled"},
}

func wireError(err error) error {
	if _, ready := err.(*jrpc2.Error); ready || err == nil {
		return err
	}
	data, message := failure{Kind: "other"}, err.Error()
	for _, known := range errorKinds {
		if errors.Is(err, known.err) {
			data.Kind = known.kind
			break
		}
	}
	if e, ok := err.(*fs.PathError); ok {
		message = e.Path + ": " + vfs.Reason(e)
	}
	if _, ok := errors.AsType[*vbash.LimitError](err); ok {
		data.Kind = "limit"
	}
	if e, ok := errors.AsType[*vfs.ApplyError](err); ok {
		data = failure{"apply", objections(e.Conflicts), objections(e.Refused)}
	}
	return (&jrpc2.Error{Code: codeFailed, Message: message}).WithData(data)
}

func objections(list []vfs.Objection) (out []wireObjection) {
	for _, o := range list {
		out = append(out, wireObjection(o))
	}
	return out
}

func (s *server) hello(context.Context, struct{}) (any, error) {
	return map[string]any{"protocol": protocolVersion, "version": s.Version, "maxMessage": s.MaxMessage}, nil
}

// handle names an object of the server.
type handle struct {
	ID int64 `json:"id"`
}

// register gives an object a handle, and stores that in id before anyone can find it.
func (s *server) register(object any, id *int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	*id = s.lastID
	s.objects[*id] = object
}

// find returns the object of a handle, which must be of the type that what names.
func find[T any](s *server, id int64, what string) (T, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	object, ok := s.objects[id].(T)
	if !ok {
		return object, invalid("there is no %s with the id %d; it may have been closed", what, id)
	}
	return object, nil
}

// drop forgets a handle, and returns its object or nil.
func (s *server) drop(id int64) any {
	s.mu.Lock()
	defer s.mu.Unlock()
	object := s.objects[id]
	delete(s.objects, id)
	if shell, ok := object.(*session); ok {
		delete(shell.box.shells, id)
	}
	return object
}

func (s *server) release(_ context.Context, p handle) (any, error) {
	switch object := s.drop(p.ID).(type) {
	case *box:
		object.close()
		for _, shell := range s.shellsOf(object) {
			s.drop(shell.id)
			shell.close()
		}
	case *session:
		object.close()
	}
	return nil, nil
}

func (s *server) shellsOf(b *box) (shells []*session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range b.shells {
		if shell, ok := s.objects[id].(*session); ok {
			shells = append(shells, shell)
		}
	}
	return shells
}

// ask makes a request of the client. If ctx ends first, the answer is dropped when it
// comes: the library would take an answer that nobody waits for as a bad request.
func (s *server) ask(ctx context.Context, method string, params, result any) error {
	type answer struct {
		response *jrpc2.Response
		err      error
	}
	answered := make(chan answer, 1)
	go func() {
		response, err := s.rpc.Callback(context.Background(), method, params)
		answered <- answer{response, err}
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case a := <-answered:
		if e, ok := errors.AsType[*jrpc2.Error](a.err); ok {
			return errors.New(e.Message)
		}
		if a.err != nil {
			return a.err
		}
		if err := a.response.UnmarshalResult(result); err != nil {
			return fmt.Errorf("the client's answer is malformed: %w", err)
		}
		return nil
	}
}
