// Package process holds what every Kedge service does alike: flags, logging, signals and the metrics port.
package process

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kedge-cd/kedge/internal/redisconn"
)

// Options are the flags that every service takes.
type Options struct {
	// Redis is HOST:PORT, or empty to run without it.
	Redis       string
	RedisAccess redisconn.Access
	// Plaintext turns off TLS on every port, and the trust between services.
	Plaintext bool
	// InternalDir is where the Secret kedge-internal is mounted.
	InternalDir string
	// ParamsDir is where argocd-cmd-params-cm is mounted, if it is.
	ParamsDir     string
	LogLevel      string
	LogFormat     string
	MetricsListen string
	// ProfileListen is empty unless profiles are served.
	ProfileListen string
	Traces        TraceOptions
}

// Bind declares the flags.
func (o *Options) Bind(flags *pflag.FlagSet, metricsListen string) {
	flags.StringVar(&o.Redis, "redis", "localhost:6379", "Redis as HOST:PORT; empty to run without it")
	o.RedisAccess.Bind(flags)
	flags.BoolVar(&o.Plaintext, "plaintext", false, "use no TLS on any port: for loopback or a mesh")
	flags.StringVar(&o.InternalDir, "internal-dir", "/var/run/kedge/internal", "where the Secret kedge-internal is mounted")
	flags.StringVar(&o.ParamsDir, "params-dir", "", "where argocd-cmd-params-cm is mounted; its keys are then the defaults of flags")
	flags.StringVar(&o.LogLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&o.LogFormat, "log-format", "text", "text or json")
	o.Traces.bind(flags)
	flags.StringVar(&o.MetricsListen, "metrics-listen", metricsListen, "address of /metrics, /healthz and /readyz; port 0 picks a free one")
	flags.StringVar(&o.ProfileListen, "profile-listen", "", "address of /debug/pprof/, which asks for no sign-in; by default it is not served")
}

// RedisServer gathers the flags about Redis.
func (o *Options) RedisServer() redisconn.Server {
	return redisconn.Server{Address: o.Redis, Access: o.RedisAccess}
}

// ClusterOptions are the flags of the services that talk to Kubernetes.
type ClusterOptions struct {
	Kubeconfig string
	Namespace  string
	RepoServer string
}

// Bind declares the flags.
func (o *ClusterOptions) Bind(flags *pflag.FlagSet) {
	flags.StringVar(&o.Kubeconfig, "kubeconfig", "", "path of a kubeconfig; by default $KUBECONFIG, then the Pod's own cluster")
	flags.StringVar(&o.Namespace, "namespace", "argocd", "the control namespace")
	flags.StringVar(&o.RepoServer, "repo-server", "localhost:8081", "the repo server as HOST:PORT, or several with commas between them; each address of a HOST is a replica")
}

// Parse reads args, then fills each flag that was not given from its KEDGE_<FLAG> variable.
func Parse(flags *pflag.FlagSet, args []string, lookupEnv func(string) (string, bool)) error {
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	var err error
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "KEDGE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value, ok := lookupEnv(name); ok && !flag.Changed && err == nil {
			if setErr := flags.Set(flag.Name, value); setErr != nil {
				err = fmt.Errorf("%s: %w", name, setErr)
			}
		}
	})
	return err
}
