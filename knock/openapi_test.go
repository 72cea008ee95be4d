package knock

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// specs checks traffic against Knock's OpenAPI files.
type specs struct {
	management, runtime *openapi3.T

	mu   sync.Mutex
	seen map[string]bool // the operations that succeeded
}

func loadSpecs(t *testing.T) *specs {
	load := func(name string) *openapi3.T {
		spec, err := openapi3.NewLoader().LoadFromFile(filepath.Join(corpus(t, "openapi"), name))
		check(t, err)
		seen := map[*openapi3.Schema]bool{}
		for _, schema := range spec.Components.Schemas {
			mendUnions(schema, seen)
		}
		return spec
	}
	s := &specs{management: load("mapi.openapi.yml"), runtime: load("api.openapi.yml"), seen: map[string]bool{}}
	// The file calls this parameter optional, and marks it as required.
	s.management.Paths.Value("/v1/translations/{locale_code}").Put.Parameters.GetByInAndName("query", "namespace").Required = false
	// It wants exactly one of two forms here, but any object has the second.
	activation := s.management.Components.Schemas["GuideActivationParams"].Value
	activation.OneOf, activation.AnyOf = nil, activation.OneOf
	return s
}

// mendUnions takes "type: object" off each union of strings or lists, such as an
// email's visual_blocks. The files have it on all unions, and nothing can be both.
func mendUnions(schema *openapi3.SchemaRef, seen map[*openapi3.Schema]bool) {
	if schema == nil || seen[schema.Value] {
		return
	}
	s := schema.Value
	seen[s] = true
	choices := slices.Concat(s.OneOf, s.AnyOf)
	for _, part := range slices.Concat(choices, s.AllOf, slices.Collect(maps.Values(s.Properties)), openapi3.SchemaRefs{s.Items}) {
		mendUnions(part, seen)
	}
	for _, choice := range choices {
		c := choice.Value
		if s.Type.Is("object") && (c.Type.Is("string") || c.Type.Is("array") || c.Type == nil && len(c.OneOf) > 0) {
			s.Type = nil
		}
	}
}

// route finds the operation whose path fits with the fewest parameters, or nil.
func (s *specs) route(r *http.Request) (best *openapi3filter.RequestValidationInput) {
	spec := s.management
	if strings.HasPrefix(r.Header.Get("Authorization"), "Bearer sk_") {
		spec = s.runtime
	}
	given := strings.Split(r.URL.Path, "/")
	for path, item := range spec.Paths.Map() {
		parts, params := strings.Split(path, "/"), map[string]string{}
		fits := len(parts) == len(given) && item.GetOperation(r.Method) != nil
		for i := 0; fits && i < len(parts); i++ {
			if strings.HasPrefix(parts[i], "{") {
				params[strings.Trim(parts[i], "{}")] = given[i]
			} else {
				fits = parts[i] == given[i]
			}
		}
		if fits && (best == nil || len(params) < len(best.PathParams)) {
			best = &openapi3filter.RequestValidationInput{
				Request: r, PathParams: params,
				Route:   &routers.Route{Spec: spec, Path: path, PathItem: item, Method: r.Method, Operation: item.GetOperation(r.Method)},
				Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true, IncludeResponseStatus: true},
			}
		}
	}
	return best
}

// watch checks each request of ours, and each reply that is a success. The files
// describe no errors.
func (s *specs) watch(t *testing.T, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		in := s.route(r)
		if in == nil {
			t.Errorf("%s %s is not a route of Knock's", r.Method, r.URL.Path)
			http.NotFound(w, r)
			return
		}
		if r.UserAgent() == "vbash" {
			checkRequest(t, in)
		}
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		if body := reply.Body.Bytes(); reply.Code < 300 {
			if in.Route.Operation.OperationID == "getTranslation" { // the official CLI needs it bare
				body = []byte(`{"translation":` + string(body) + "}")
			}
			err := openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
				RequestValidationInput: in, Status: reply.Code, Header: reply.Header(), Body: io.NopCloser(bytes.NewReader(body)), Options: in.Options,
			})
			if s.seen[r.Method+" "+in.Route.Path] = true; err != nil {
				t.Errorf("the reply to %s %s: %.600v", r.Method, r.URL, err)
			}
		}
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	})
}

func checkRequest(t *testing.T, in *openapi3filter.RequestValidationInput) {
	r := in.Request
	if err := openapi3filter.ValidateRequest(r.Context(), in); err != nil {
		t.Errorf("%s %s: %.600v", r.Method, r.URL, err)
	}
	// The validator passes over a parameter that the file lacks, as a server might.
	for name := range r.URL.Query() {
		name, isList := strings.CutSuffix(name, "[]")
		p := in.Route.Operation.Parameters.GetByInAndName("query", name)
		if p == nil || isList && p.Schema.Value.VisitJSON([]any{r.URL.Query().Get(name + "[]")}) != nil {
			t.Errorf("%s %s has no parameter %s that takes this value", r.Method, in.Route.Path, name)
		}
	}
}
