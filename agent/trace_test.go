package agent_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/vbash-dev/vbash/agent"
)

func TestTraces(t *testing.T) {
	var mu sync.Mutex
	var spans []*trace.Span
	var all string
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var export collector.ExportTraceServiceRequest
		body, _ := io.ReadAll(r.Body)
		if err := proto.Unmarshal(body, &export); err != nil || r.URL.Path != "/v1/traces" || r.Header.Get("X-Team") != "key" {
			t.Errorf("%s, %v: %v", r.URL, r.Header, err)
		}
		mu.Lock()
		defer mu.Unlock()
		all += string(body)
		for _, resource := range export.ResourceSpans {
			spans = append(spans, resource.ScopeSpans[0].Spans...)
		}
	}))
	defer server.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=key")
	t.Setenv("OTEL_SERVICE_NAME", "under-test")

	h := newHarness(t, agent.Config{Model: "m"}, shell).with(agent.NewIdle)
	run := h.send("seq 3 | grep private") // one agent takes the message, and another does the work
	h.with(agent.New).want(run, agent.StatusCompleted, "")
	check(t, h.Close())

	var tree []string
	for _, span := range spans {
		line := span.Name
		if i := slices.IndexFunc(spans, func(s *trace.Span) bool { return slices.Equal(s.SpanId, span.ParentSpanId) }); i >= 0 {
			line += " in " + spans[i].Name
		}
		for _, a := range span.Attributes {
			if strings.HasSuffix(a.Key, "operation.name") || a.Key == "gen_ai.usage.input_tokens" || a.Key == "process.exit.code" {
				line += ", " + strings.TrimPrefix(fmt.Sprint(a.Value.GetIntValue())+a.Value.GetStringValue(), "0")
			}
		}
		if tree = append(tree, line); !slices.Equal(span.TraceId, spans[0].TraceId) {
			t.Errorf("%s is in another trace", span.Name)
		}
	}
	slices.Sort(tree)
	chat := "chat m in invoke_agent vbash-agent, chat, 1110"
	equal(t, tree, chat, chat, "exec grep in execute_tool bash, 1", "exec seq in execute_tool bash, ",
		"execute_tool bash in invoke_agent vbash-agent, execute_tool", "invoke_agent vbash-agent, invoke_agent")
	if contains(t, all, "under-test", h.conversation); strings.Contains(all, "private") {
		t.Error("a span holds what the user wrote")
	}

	t.Setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "SPAN_ONLY")
	h.with(agent.New).ask("echo $((6*7))", "42")
	check(t, h.Close())
	contains(t, all, "gen_ai.system_instructions", "gen_ai.tool.call.result", `{"role":"user","parts":[{"type":"text","content":"echo $((6*7))"}]}`,
		`"type":"tool_call_response"`, `[{"role":"assistant","parts":[{"type":"text","content":"42\n"}],"finish_reason":"end_turn"}]`)

	t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
	if _, err := agent.New(h.ctx, h.cfg); err == nil {
		t.Error("a protocol that is not supported was ignored")
	}
}
