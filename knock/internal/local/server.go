package local

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// Server serves both APIs on one origin.
type Server struct {
	store *store
	token string // empty accepts any
	now   func() time.Time
	mux   *http.ServeMux
}

// Open opens the account in dir, or makes the named sample account there. With no dir
// it is kept in memory. With no token, any token is accepted.
func Open(dir, token, sample string, now func() time.Time) (*Server, error) {
	store, err := openStore(dir, sample, now())
	if err != nil {
		return nil, err
	}
	s := &Server{store: store, token: token, now: now, mux: http.NewServeMux()}
	s.routeManagement()
	s.routeRuntime()
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		respond(w, 0, Value{}, faultf(http.StatusNotFound, "route_missing", "the local account has no route %s %s", r.Method, r.URL.Path))
	})
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// call is one request, with the state that it works on.
type call struct {
	*state
	view
	query   url.Values
	param   func(name string) string // a part of the path
	body    Value
	now     time.Time
	runtime bool
	status  int           // of a success, if not 200
	newID   func() string // makes a UUID

	// These serve the runs that it carries out.
	ctx     context.Context
	engine  *liquid.Engine
	grown   int            // bytes added to the account, roughly
	logged  map[string]int // the index of each run in the log, once one is needed
	outside *sampleWeek    // nil, except while the sample is made
}

type handler func(*call) (Value, error)

type access int

const (
	reads  access = 0
	writes access = 1 << iota
	runtimeAPI
)

func (s *Server) routeManagement() {
	for _, kind := range resource.Kinds() {
		base := "/v1/" + kind.Route
		s.route("GET "+base, reads, func(c *call) (Value, error) { return c.listResources(kind) })
		s.route("GET "+base+"/{key}", reads, func(c *call) (Value, error) { return c.getResource(kind) })
		s.route("PUT "+base+"/{key}", writes, func(c *call) (Value, error) { return c.upsertResource(kind) })
		s.route("PUT "+base+"/{key}/validate", reads, func(c *call) (Value, error) { return c.validateResource(kind) })
	}
	s.route("PUT /v1/workflows/{key}/activate", writes, func(c *call) (Value, error) { return c.activate(resource.Workflow) })
	s.route("PUT /v1/guides/{key}/activate", writes, func(c *call) (Value, error) { return c.activate(resource.Guide) })
	s.route("DELETE /v1/audiences/{key}", writes, func(c *call) (Value, error) { return c.archive(resource.Audience) })
	s.route("DELETE /v1/guides/{key}", writes, func(c *call) (Value, error) { return c.archive(resource.Guide) })
	s.route("PUT /v1/workflows/{key}/run", writes, (*call).runWorkflow)
	s.route("PUT /v1/broadcasts/{key}/send", writes, (*call).sendBroadcast)
	s.route("PUT /v1/broadcasts/{key}/cancel", writes, (*call).cancelBroadcast)

	s.route("POST /v1/templates/preview", reads, (*call).previewTemplate)
	s.route("POST /v1/partials/preview", reads, (*call).previewPartial)
	s.route("POST /v1/email_layouts/preview", reads, (*call).previewLayout)
	s.route("POST /v1/workflows/{key}/steps/{part}/preview_template", reads, (*call).previewStep)
	s.route("GET /v1/clock", reads, (*call).clock) // Knock has no such routes
	s.route("PUT /v1/clock/advance", writes, (*call).advanceClock)

	s.route("GET /v1/whoami", reads, (*call).whoami)
	s.route("POST /v1/api_keys/exchange", reads, func(c *call) (Value, error) { return jsonx.Obj("api_key", s.apiKey(c.environment)), nil })
	s.routeList("/v1/channels", "key", func(c *call) []Value { return c.Channels })
	s.routeList("/v1/variables", "key", (*call).variables)
	s.routeList("/v1/environments", "slug", (*call).environments)
	s.routeList("/v1/branches", "slug", (*call).branches)
	s.route("GET /v1/schemas", reads, (*call).listSchemas)
	s.route("POST /v1/branches/{key}", writes, (*call).createBranch)
	s.route("DELETE /v1/branches/{key}", writes, (*call).deleteBranch)
	s.route("PUT /v1/branches/{key}/rebase", writes, (*call).rebaseBranch)

	s.route("GET /v1/commits", reads, (*call).listCommits)
	s.route("GET /v1/commits/{key}", reads, (*call).getCommit)
	s.route("PUT /v1/commits", writes, (*call).commitAll)
	s.route("PUT /v1/commits/promote", writes, (*call).promoteAll)
	s.route("PUT /v1/commits/{key}/promote", writes, (*call).promoteOne)
}

// routeList serves a read-only list, and each entry by its field.
func (s *Server) routeList(base, field string, list func(*call) []Value) {
	s.route("GET "+base, reads, func(c *call) (Value, error) { return c.page("entries", field, list(c)) })
	s.route("GET "+base+"/{key}", reads, func(c *call) (Value, error) { return c.find(list(c), field) })
}

func (s *Server) routeRuntime() {
	for pattern, h := range map[string]handler{
		"GET /v1/messages":                      (*call).listMessages,
		"GET /v1/messages/{key}":                (*call).getMessage,
		"GET /v1/messages/{key}/{part}":         (*call).getMessage,
		"GET /v1/workflow_recipient_runs":       (*call).listRuns,
		"GET /v1/workflow_recipient_runs/{key}": func(c *call) (Value, error) { return c.find(c.Runs, "id") },
		"GET /v1/users":                         func(c *call) (Value, error) { return c.page("entries", "id", c.parent.Users) },
		"GET /v1/users/{key}/messages":          (*call).listMessages,
		"GET /v1/tenants":                       func(c *call) (Value, error) { return c.page("entries", "id", c.parent.Tenants) },
		"GET /v1/tenants/{key}":                 func(c *call) (Value, error) { return c.find(c.parent.Tenants, "id") },
		"GET /v1/objects/{collection}": func(c *call) (Value, error) {
			return c.page("entries", "id", c.collection("objects/"+c.param("collection")))
		},
		"GET /v1/schedules":               (*call).listSchedules,
		"GET /v1/audiences/{key}/members": (*call).listMembers,
		"GET /v1/api_logs":                (*call).listAPILogs,
		"GET /v1/api_logs/{key}":          func(c *call) (Value, error) { return c.find(c.APILogs, "id") },
	} {
		s.route(pattern, runtimeAPI, h)
	}
	for _, owner := range []string{"GET /v1/users/{key}", "GET /v1/objects/{collection}/{key}"} {
		s.route(owner, runtimeAPI, (*call).owner)
		s.route(owner+"/preferences", runtimeAPI, (*call).listPreferences)
		s.route(owner+"/subscriptions", runtimeAPI, (*call).listSubscriptions)
		s.route(owner+"/schedules", runtimeAPI, (*call).listSchedules)
	}
	s.route("PUT /v1/messages/{key}/{part}", runtimeAPI|writes, (*call).markMessage)
	s.route("POST /v1/workflows/{key}/trigger", runtimeAPI|writes, (*call).runWorkflow)
}

func (s *Server) route(pattern string, mode access, h handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), maxRequestTime)
		defer cancel()
		c := &call{query: r.URL.Query(), param: r.PathValue, runtime: mode&runtimeAPI != 0, newID: randomUUID, ctx: ctx}
		v, err := s.serve(c, r, mode, h)
		respond(w, c.status, v, err)
	})
}

func (s *Server) serve(c *call, r *http.Request, mode access, h handler) (reply Value, err error) {
	environment, branch, err := s.authorize(c, r)
	if err != nil {
		return Value{}, err
	}
	if c.body, err = readBody(r); err != nil {
		return Value{}, err
	}
	if err := s.catchUp(); err != nil {
		return Value{}, err
	}
	run := func(current *state) error {
		c.state, c.now, c.engine = current, s.now().Add(current.ClockAhead), liquid.NewEngine(c.ctx)
		if err = c.enter(environment, branch); err == nil {
			reply, err = h(c)
		}
		return err
	}
	if mode&writes != 0 {
		err = s.store.update(run)
	} else if c.state, err = s.store.read(); err == nil {
		err = run(c.state)
	}
	return reply, err
}

// authorize checks the credential, and returns what the request is about.
func (s *Server) authorize(c *call, r *http.Request) (environment, branch string, err error) {
	secret, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	expected, code := s.token, "bearer_token_invalid"
	environment, branch = cmp.Or(c.query.Get("environment"), development), c.query.Get("branch")
	if c.runtime {
		environment, branch = development, r.Header.Get("X-Knock-Branch")
		if strings.HasPrefix(secret, "sk_"+production+"_") {
			environment = production
		}
		expected, code = s.apiKey(environment), "api_key_invalid"
	}
	if !isBearer || secret == "" || s.token != "" && !hmac.Equal([]byte(secret), []byte(expected)) {
		return "", "", faultf(http.StatusUnauthorized, code, "the bearer token is missing or invalid")
	}
	return environment, branch, nil
}

// apiKey derives an environment's key from the service token, so none is stored.
func (s *Server) apiKey(environment string) string {
	mac := hmac.New(sha256.New, []byte(s.token))
	mac.Write([]byte(environment))
	return fmt.Sprintf("sk_%s_%x", environment, mac.Sum(nil)[:20])
}

func (c *call) enter(environment, branch string) error {
	if environment != development && environment != production {
		return invalid("environment", fmt.Sprintf("'%s' does not exist", environment))
	}
	name := environment
	if branch != "" {
		name += "/" + branch
	}
	if c.Spaces[name] == nil {
		return faultf(http.StatusNotFound, "branch_not_found", "the branch '%s' does not exist in %s", branch, environment)
	}
	c.view = c.state.view(name)
	return nil
}

const maxBody = 8 << 20

func readBody(r *http.Request) (Value, error) {
	if r.Body == nil {
		return Value{}, nil
	}
	data, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	switch {
	case err != nil || len(data) == 0:
		return Value{}, err
	case len(data) > maxBody:
		return Value{}, faultf(http.StatusRequestEntityTooLarge, "request_too_large", "the body is over %d MiB", maxBody>>20)
	}
	v, syntax := jsonx.Parse(data)
	if syntax != nil {
		return Value{}, faultf(http.StatusBadRequest, "invalid_json", "the body: %v", syntax)
	}
	return v, nil
}

// fault is an error as the API reports it.
type fault struct {
	status        int
	code, message string
	fields        []Value
}

func (f *fault) Error() string {
	text := f.message
	for _, field := range f.fields {
		text += "; " + field.Get("field").Str() + ": " + field.Get("message").Str()
	}
	return text
}

func faultf(status int, code, format string, args ...any) *fault {
	return &fault{status: status, code: code, message: fmt.Sprintf(format, args...)}
}

func fieldError(field, message string) Value {
	return jsonx.Obj("field", field, "message", message, "type", nil)
}

func invalidFields(fields ...Value) error {
	return &fault{http.StatusUnprocessableEntity, "invalid_params", "The parameters are invalid", fields}
}

func invalid(field, message string) error { return invalidFields(fieldError(field, message)) }

func missing(key string) error {
	return faultf(http.StatusNotFound, "resource_missing", "'%s' does not exist", key)
}

func respond(w http.ResponseWriter, status int, v Value, err error) {
	if err != nil {
		f, ok := errors.AsType[*fault](err)
		if !ok {
			// The error may name a folder of the host, which a script must not see.
			f = faultf(http.StatusInternalServerError, "storage_failed", "the local account's storage failed: %s", withoutPath(err))
		}
		status, v = f.status, f.body()
	}
	if status == http.StatusNoContent {
		w.WriteHeader(status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(cmp.Or(status, http.StatusOK))
	_, _ = w.Write(ordjson.Marshal(v)) // the client has gone
}

func withoutPath(err error) error {
	return cmp.Or(errors.Unwrap(err), err)
}

func (f *fault) body() Value {
	kind := "invalid_request_error"
	switch {
	case f.status == http.StatusUnauthorized:
		kind = "authentication_error"
	case f.code == "resource_missing" || f.status >= 500:
		kind = "api_error"
	}
	v := jsonx.Obj("code", f.code, "message", f.message, "status", f.status, "type", kind)
	if f.fields != nil {
		v = jsonx.With(v, "errors", f.fields)
	}
	return v
}

func randomUUID() string { return uuidOf(rand.Text()) }

// uuidOf makes a UUID that depends only on seed.
func uuidOf(seed string) string {
	h := jsonx.Sum([]byte(seed))
	return h[:8] + "-" + h[8:12] + "-4" + h[13:16] + "-8" + h[17:20] + "-" + h[20:32]
}
