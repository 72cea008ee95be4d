package model

import (
	"context"
	"errors"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/vbash-dev/vbash/agent/internal/tracing"
)

// startSpan stands in for the SDK's own span, which covers one try and is not named
// as the GenAI conventions ask.
func startSpan(ctx context.Context, r Request) (context.Context, func(Reply, error)) {
	ctx, span := tracing.Start(ctx, "chat "+r.Model, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
		attribute.String("gen_ai.operation.name", "chat"), attribute.String("gen_ai.provider.name", "anthropic"),
		attribute.String("gen_ai.request.model", r.Model), attribute.Int("gen_ai.request.max_tokens", r.MaxTokens)))
	if tracing.CapturesContent(ctx) {
		span.SetAttributes(systemAttribute(r.System), InputAttribute(r.Messages))
	}
	return ctx, func(reply Reply, err error) {
		defer span.End()
		if err != nil {
			kind := "_OTHER"
			if e, ok := errors.AsType[*anthropic.Error](err); ok && e.Type() != "" {
				kind = string(e.Type())
			}
			span.SetAttributes(attribute.String("error.type", kind))
			span.SetStatus(codes.Error, err.Error())
			return
		}
		if tracing.CapturesContent(ctx) {
			span.SetAttributes(OutputAttribute(reply.Content, reply.Stop))
		}
		u := reply.Usage
		span.SetAttributes(attribute.String("gen_ai.response.id", reply.ID), attribute.String("gen_ai.response.model", reply.Model),
			attribute.StringSlice("gen_ai.response.finish_reasons", []string{reply.Stop}),
			attribute.Int("gen_ai.usage.input_tokens", u.Input+u.CacheRead+u.CacheWrite), attribute.Int("gen_ai.usage.output_tokens", u.Output),
			attribute.Int("gen_ai.usage.cache_read.input_tokens", u.CacheRead), attribute.Int("gen_ai.usage.cache_write.input_tokens", u.CacheWrite))
	}
}
