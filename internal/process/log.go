package process

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"go.opentelemetry.io/otel/trace"
)

func newLogger(out io.Writer, opts *Options) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(opts.LogLevel)) != nil {
		return nil, fmt.Errorf("--log-level is %q: use debug, info, warn or error", opts.LogLevel)
	}
	switch strings.ToLower(cmp.Or(opts.LogFormat, "text")) {
	case "text":
		return slog.New(traced{slog.NewTextHandler(out, &slog.HandlerOptions{Level: level})}), nil
	case "json":
		return slog.New(traced{slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level, ReplaceAttr: forJSON})}), nil
	}
	return nil, fmt.Errorf("--log-format is %q: use text or json", opts.LogFormat)
}

// forJSON spells levels as Argo CD does, for the filters that expect that. It also words lists of errors and
// durations, which JSON would show as empty objects and nanoseconds.
func forJSON(_ []string, attr slog.Attr) slog.Attr {
	switch value := attr.Value.Any().(type) {
	case slog.Level:
		return slog.String(attr.Key, strings.Replace(strings.ToLower(value.String()), "warn", "warning", 1))
	case []error, fmt.Stringer:
		if attr.Value.Kind() != slog.KindTime {
			return slog.String(attr.Key, fmt.Sprint(value))
		}
	}
	return attr
}

// traced adds the id of the trace that a line belongs to.
type traced struct{ slog.Handler }

func (h traced) Handle(ctx context.Context, record slog.Record) error {
	if span := trace.SpanContextFromContext(ctx); span.IsSampled() {
		record = record.Clone()
		record.AddAttrs(slog.String("trace_id", span.TraceID().String()))
	}
	return h.Handler.Handle(ctx, record)
}

func (h traced) WithAttrs(attrs []slog.Attr) slog.Handler { return traced{h.Handler.WithAttrs(attrs)} }
func (h traced) WithGroup(name string) slog.Handler       { return traced{h.Handler.WithGroup(name)} }
