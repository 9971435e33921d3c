// Package tracing records OpenTelemetry spans. They go nowhere until process.Main has been given a collector.
package tracing

import (
	"context"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/kedge-cd/kedge/internal/redact"
)

const parentHeader = "traceparent"

// Start begins a span, with attributes as names and values in turn.
func Start(ctx context.Context, name string, attributes ...string) (context.Context, trace.Span) {
	ctx, span := otel.Tracer("github.com/kedge-cd/kedge").Start(ctx, name)
	for i := 0; span.IsRecording() && i+1 < len(attributes); i += 2 {
		span.SetAttributes(attribute.String(attributes[i], attributes[i+1]))
	}
	return ctx, span
}

// End ends a span, as failed unless err is nil.
func End(span trace.Span, err error) {
	if err != nil && span.IsRecording() {
		span.SetStatus(codes.Error, redact.Text(err.Error()))
	}
	span.End()
}

// Parent names a span to those who go on with its work, as W3C's traceparent header does. The empty one names none.
type Parent string

// ParentOf returns the span of ctx.
func ParentOf(ctx context.Context) Parent {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return Parent(carrier[parentHeader])
}

// In returns a context whose spans are children of p. One that is malformed changes nothing.
func (p Parent) In(ctx context.Context) context.Context {
	if p == "" {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{parentHeader: string(p)})
}
