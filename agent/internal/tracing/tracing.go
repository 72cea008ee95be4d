// Package tracing makes OpenTelemetry spans for a run whose steps are spread over
// processes. The run's own span gets its ids when the run is asked for, and is
// written by whichever process ends it.
package tracing

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

// Tracer exports spans. A nil Tracer makes none.
type Tracer struct {
	provider *sdk.TracerProvider
	content  bool
}

// FromEnv returns the tracer that the OTEL_* variables ask for, or nil.
func FromEnv(ctx context.Context, service string) (*Tracer, error) {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	exporter, protocol := os.Getenv("OTEL_TRACES_EXPORTER"), setting("PROTOCOL")
	switch {
	case strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"), exporter == "none", exporter == "" && setting("ENDPOINT") == "":
		return nil, nil
	case exporter != "" && exporter != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER=%s is not supported; use otlp or none", exporter)
	case protocol != "" && protocol != "http/protobuf":
		return nil, fmt.Errorf("the OTLP protocol %s is not supported; use http/protobuf", protocol)
	}
	content, err := wantsContent()
	if err != nil {
		return nil, err
	}
	otlp, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, err
	}
	about, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", service)), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	return &Tracer{sdk.NewTracerProvider(sdk.WithBatcher(otlp), sdk.WithResource(about), sdk.WithIDGenerator(ids{})), content}, nil
}

// wantsContent reads the opt-in of the GenAI conventions, in its older and its newer form.
func wantsContent() (bool, error) {
	const name = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
	switch value := os.Getenv(name); strings.ToLower(value) {
	case "", "false", "no_content":
		return false, nil
	case "true", "span_only", "span_and_event":
		return true, nil
	default:
		return false, fmt.Errorf("%s=%s is not supported; use SPAN_ONLY or NO_CONTENT", name, value)
	}
}

// CapturesContent reports whether the spans of the run in ctx are to hold prompts and outputs.
func CapturesContent(ctx context.Context) bool {
	r, _ := ctx.Value(runKey{}).(run)
	return r.content && r.span.IsSampled()
}

// Close sends the spans that are waiting.
func (t *Tracer) Close() error {
	if t == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return t.provider.Shutdown(ctx)
}

func (t *Tracer) tracer() trace.Tracer { return t.provider.Tracer("github.com/vbash-dev/vbash/agent") }

// Reserve returns the W3C traceparent of a run's span, or "".
func (t *Tracer) Reserve() string {
	if t == nil {
		return ""
	}
	ctx, _ := t.tracer().Start(context.Background(), "") // a span that never ends is never sent
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier["traceparent"]
}

type (
	runKey      struct{}
	reservedKey struct{}
)

type run struct {
	tracer       trace.Tracer
	span         trace.SpanContext
	conversation attribute.KeyValue
	content      bool
}

// Enter returns a context in which Start makes spans of the run that parent stands for.
func (t *Tracer) Enter(ctx context.Context, parent, conversation string) context.Context {
	if t == nil || parent == "" {
		return ctx
	}
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": parent})
	return context.WithValue(ctx, runKey{}, run{t.tracer(), trace.SpanContextFromContext(ctx), attribute.String("gen_ai.conversation.id", conversation), t.content})
}

// Start starts a span, which does nothing outside a traced run.
func Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	r, ok := ctx.Value(runKey{}).(run)
	if !ok {
		return ctx, noop.Span{}
	}
	return r.tracer.Start(ctx, name, append(options, trace.WithAttributes(r.conversation))...)
}

// StartRun starts the span that was reserved for the run that ctx has entered.
func StartRun(ctx context.Context, name string, began time.Time) trace.Span {
	r, _ := ctx.Value(runKey{}).(run)
	if !r.span.IsSampled() {
		return noop.Span{}
	}
	_, span := Start(context.WithValue(ctx, reservedKey{}, r.span), name, trace.WithNewRoot(), trace.WithTimestamp(began))
	return span
}

// ids are random, unless they were reserved.
type ids struct{}

func (g ids) NewIDs(ctx context.Context) (id trace.TraceID, _ trace.SpanID) {
	if reserved, ok := ctx.Value(reservedKey{}).(trace.SpanContext); ok {
		return reserved.TraceID(), reserved.SpanID()
	}
	_, _ = rand.Read(id[:]) // it never fails
	return id, g.NewSpanID(ctx, id)
}

func (ids) NewSpanID(context.Context, trace.TraceID) (id trace.SpanID) {
	_, _ = rand.Read(id[:])
	return id
}
