package process

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
)

func parse(args []string, env map[string]string) (Options, error) {
	var opts Options
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	opts.Bind(flags, ":1")
	err := Parse(flags, args, func(name string) (string, bool) { value, ok := env[name]; return value, ok })
	return opts, err
}

func TestAFlagBeatsItsVariableWhichBeatsTheDefault(t *testing.T) {
	got, err := parse([]string{"--log-level=warn"}, map[string]string{"KEDGE_LOG_LEVEL": "debug", "KEDGE_REDIS": "", "KEDGE_PLAINTEXT": "true"})
	if err != nil || got.LogLevel != "warn" || got.Redis != "" || !got.Plaintext || got.MetricsListen != ":1" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for want, args := range map[string][]string{"KEDGE_PLAINTEXT": nil, `"stray"`: {"stray"}, "--nope": {"--nope"}} {
		if _, err := parse(args, map[string]string{"KEDGE_PLAINTEXT": "maybe"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v; want %s in it", args, err, want)
		}
	}
}

func listen(t *testing.T) net.Listener {
	listener, err := Listen(t.Context(), "test", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestATakenPortIsNamed(t *testing.T) {
	_, err := StartMonitor(t.Context(), listen(t).Addr().String())
	if err == nil || !strings.Contains(err.Error(), "listen for metrics") {
		t.Errorf("got %v", err)
	}
}

func TestServeHTTPLetsARunningRequestFinish(t *testing.T) {
	listener := listen(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopping := make(chan struct{})
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		stop()
		<-stopping
		w.WriteHeader(http.StatusAccepted)
	})}
	server.RegisterOnShutdown(func() { close(stopping) })
	done := make(chan error)
	go func() { done <- ServeHTTP(ctx, listener, server) }()

	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+listener.Addr().String(), nil)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if err := <-done; err != nil || resp.StatusCode != http.StatusAccepted {
		t.Errorf("got %s, %v", resp.Status, err)
	}
}

func TestServeGRPCReportsHealthAndStops(t *testing.T) {
	listener := listen(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	done := make(chan error)
	go func() { done <- ServeGRPC(ctx, listener, grpc.NewServer()) }()
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	health, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	if health.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		t.Errorf("got %v, %v", health, err)
	}
	stop()
	if err := <-done; err != nil {
		t.Error(err)
	}
}
