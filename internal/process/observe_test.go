package process

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/kedge-cd/kedge/internal/tracing"
)

func TestJSONLogsKeepEveryValueReadable(t *testing.T) {
	var out strings.Builder
	logger, err := newLogger(&out, &Options{LogLevel: "warn", LogFormat: "json"})
	if err != nil {
		t.Fatal(err)
	}
	id := strings.Repeat("ab", 16)
	ctx := tracing.Parent("00-" + id + "-0123456789abcdef-01").In(t.Context())
	logger.InfoContext(ctx, "hidden")
	logger.With("application", "a/b").WarnContext(ctx, "two\nlines", "error", errors.New("one"), "errors", []error{errors.New("two")}, "in", time.Second)
	want := `"level":"warning","msg":"two\nlines","application":"a/b","error":"one","errors":"[two]","in":"1s","trace_id":"` + id + "\"}\n"
	if got := out.String(); !strings.HasSuffix(got, want) || strings.Count(got, "\n") != 1 {
		t.Errorf("got %s", got)
	}
	if _, err := newLogger(&out, &Options{LogLevel: "info", LogFormat: "xml"}); err == nil || !strings.Contains(err.Error(), "--log-format") {
		t.Errorf("an unknown format gave %v", err)
	}
}

func clearOTel(t *testing.T) {
	for _, name := range []string{"SDK_DISABLED", "TRACES_EXPORTER", "EXPORTER_OTLP_ENDPOINT", "EXPORTER_OTLP_TRACES_ENDPOINT", "EXPORTER_OTLP_TRACES_PROTOCOL"} {
		t.Setenv("OTEL_"+name, "")
	}
}

func TestTracesAreOffUnlessAskedFor(t *testing.T) {
	for variable, options := range map[string]TraceOptions{
		"OTEL_SERVICE_NAME=x": {}, "OTEL_SDK_DISABLED=true": {Address: "127.0.0.1:1"}, "OTEL_TRACES_EXPORTER=none": {Address: "127.0.0.1:1"},
	} {
		clearOTel(t)
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
		if exporter, err := options.exporter(t.Context()); exporter != nil || err != nil {
			t.Errorf("%s gave %v, %v", variable, exporter, err)
		}
	}
}

func TestAWrongTraceOptionIsNamed(t *testing.T) {
	for want, options := range map[string]TraceOptions{
		"--otlp-address":              {Address: "https://me:secret@127.0.0.1:1"},
		"--otlp-headers: entry 2":     {Address: "127.0.0.1:1", Headers: "a=b,secret"},
		"--otlp-attrs: entry 1":       {Address: "127.0.0.1:1", Attributes: "a=b"},
		"OTEL_EXPORTER_OTLP_PROTOCOL": {},
	} {
		clearOTel(t)
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:1")
		t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")
		if _, err := startTraces(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v; want %s in it", err, want)
		}
	}
}
