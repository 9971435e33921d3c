package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/pflag"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// flushGrace is what a collector that is down may add to a stop.
const flushGrace = 2 * time.Second

// TraceOptions are Argo CD's options for a collector. They win over OpenTelemetry's variables.
type TraceOptions struct {
	Address  string
	Insecure bool
	// Headers is a list of NAME=VALUE, and Attributes one of NAME:VALUE.
	Headers, Attributes string
}

func (o *TraceOptions) bind(flags *pflag.FlagSet) {
	flags.StringVar(&o.Address, "otlp-address", "", "HOST:PORT of an OpenTelemetry collector's gRPC port; by default $OTEL_EXPORTER_OTLP_ENDPOINT, or no traces")
	flags.BoolVar(&o.Insecure, "otlp-insecure", true, "reach --otlp-address without TLS")
	flags.StringVar(&o.Headers, "otlp-headers", "", "headers for the collector, as NAME=VALUE,NAME=VALUE")
	flags.StringVar(&o.Attributes, "otlp-attrs", "", "attributes of every span, as NAME:VALUE,NAME:VALUE")
}

// startTraces sends spans to the collector, if there is one. flush sends those that are left.
func startTraces(ctx context.Context, o TraceOptions) (flush func(), err error) {
	exporter, err := o.exporter(ctx)
	if exporter == nil || err != nil {
		return func() {}, err
	}
	pairs, err := parsePairs("--otlp-attrs", o.Attributes, ":")
	if err != nil {
		return nil, err
	}
	var attributes []attribute.KeyValue
	for name, value := range pairs {
		attributes = append(attributes, attribute.String(name, value))
	}
	origin, err := resource.New(ctx, resource.WithHost(),
		resource.WithAttributes(attribute.String("service.name", program()), attribute.String("service.version", version())),
		resource.WithFromEnv(), resource.WithAttributes(attributes...))
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(origin))
	otel.SetErrorHandler(seldom())
	otel.SetTextMapPropagator(propagation.TraceContext{})
	otel.SetTracerProvider(provider)
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushGrace)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			slog.Warn("the last spans were not sent", "error", err)
		}
	}, nil
}

// exporter is nil if traces are off. The library reads the other variables.
func (o TraceOptions) exporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	kind := os.Getenv("OTEL_TRACES_EXPORTER")
	if kind == "none" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || o.Address+setting("ENDPOINT")+kind == "" {
		return nil, nil
	}
	if kind != "" && kind != "otlp" {
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER is %q: use otlp or none", kind)
	}
	headers, err := parsePairs("--otlp-headers", o.Headers, "=")
	if err != nil {
		return nil, err
	}
	var overGRPC []otlptracegrpc.Option
	var overHTTP []otlptracehttp.Option
	if len(headers) > 0 {
		overGRPC, overHTTP = append(overGRPC, otlptracegrpc.WithHeaders(headers)), append(overHTTP, otlptracehttp.WithHeaders(headers))
	}
	switch protocol := cmp.Or(setting("PROTOCOL"), "grpc"); {
	case o.Address != "":
		if _, _, err := net.SplitHostPort(o.Address); err != nil || strings.ContainsAny(o.Address, "/@") {
			return nil, errors.New("--otlp-address: write HOST:PORT, or give a URL in OTEL_EXPORTER_OTLP_ENDPOINT")
		}
		scheme := "https://"
		if o.Insecure {
			scheme = "http://"
		}
		return otlptracegrpc.New(ctx, append(overGRPC, otlptracegrpc.WithEndpointURL(scheme+o.Address))...)
	case protocol == "grpc":
		return otlptracegrpc.New(ctx, overGRPC...)
	case protocol == "http/protobuf":
		return otlptracehttp.New(ctx, overHTTP...)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q: use grpc or http/protobuf", protocol)
	}
}

// parsePairs quotes nothing in its error, since headers hold tokens.
func parsePairs(flag, list, separator string) (map[string]string, error) {
	pairs := map[string]string{}
	for i, entry := range strings.Split(list, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		name, value, found := strings.Cut(entry, separator)
		if !found || name == "" {
			return nil, fmt.Errorf("%s: entry %d is not NAME%sVALUE", flag, i+1, separator)
		}
		pairs[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return pairs, nil
}

// seldom keeps a collector that is down from filling the log.
func seldom() otel.ErrorHandlerFunc {
	var mu sync.Mutex
	var last time.Time
	return func(err error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(last) > 10*time.Minute {
			last = time.Now()
			slog.Warn("spans are being lost", "error", err)
		}
	}
}
