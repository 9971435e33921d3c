// Package notifications turns changes of Applications into messages.
//
// Each state that the watch shows is judged, in order (judge.go). What is due goes into an outbox, one for each object
// and destination (deliver.go), and is recorded in an annotation once it has been sent (ledger.go).
package notifications

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"

	"github.com/kedge-cd/kedge/internal/kube"
	"github.com/kedge-cd/kedge/internal/lease"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/notify"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/rpc/repoconn"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/internal/trust"
)

// name is that of the field manager, the events' source and the Lease.
const name = "kedge-notifications"

// Config is the service's flags.
type Config struct {
	process.Options
	process.ClusterOptions
	// ApplicationNamespaces, if set, wins over application.namespaces of argocd-cmd-params-cm.
	ApplicationNamespaces []string
	// AppLabelSelector limits the Applications.
	AppLabelSelector string
	// SelfService also reads the ConfigMap and the Secret in an Application's own namespace.
	SelfService bool

	// pace is usualPace unless a test sets it.
	pace pace
}

// pace is how long things may take.
type pace struct {
	// rejudge is for triggers that depend on the time.
	rejudge time.Duration
	// firstRetry doubles up to lastRetry.
	firstRetry, lastRetry time.Duration
	// A call with no answer counts as failed after answer, and is made again after abandon.
	answer, abandon time.Duration
	// stale is how long a message is tried once its trigger no longer holds.
	stale time.Duration
}

var usualPace = pace{
	rejudge: time.Minute, firstRetry: time.Second, lastRetry: 5 * time.Minute, answer: 30 * time.Second, abandon: 5 * time.Minute, stale: time.Hour,
}

// Run works until ctx ends.
func Run(ctx context.Context, config Config) error {
	selector, err := labels.Parse(config.AppLabelSelector)
	if err != nil {
		return fmt.Errorf("--app-label-selector: %w", err)
	}
	if config.pace == (pace{}) {
		config.pace = usualPace
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	monitor, err := process.StartMonitor(ctx, config.MetricsListen)
	if err != nil {
		return err
	}
	defer monitor.Close()
	local, err := kube.Config(config.Kubeconfig)
	if err != nil {
		return err
	}
	client, clientErr := kubernetes.NewForConfig(local)
	home, homeErr := live.NewClient(local)
	if err := errors.Join(clientErr, homeErr); err != nil {
		return fmt.Errorf("connect to Kubernetes: %w", err)
	}
	store, err := settings.Watch(ctx, client, config.Namespace)
	if err != nil {
		return err
	}
	notify.Trust(func() map[string]string { return store.Current().Data(settings.TLSCertsConfigMap) })
	var material *trust.Material
	if !config.Plaintext {
		if material, err = trust.Mounted(ctx, config.InternalDir); err != nil {
			return err
		}
	}
	conn, err := repoconn.Dial(config.RepoServer, material)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()

	report := newReporter(ctx, client, monitor)
	work := func(ctx context.Context) {
		c := &controller{config: config, selector: selector, home: home, settings: store, browse: repov1.NewBrowseServiceClient(conn), reporter: report}
		c.run(ctx)
	}
	// A replica that stands by is ready, or a rolling update would never end.
	monitor.SetReady(nil)
	// Two replicas would send everything twice, and every rolling update has two.
	return lease.Lead(ctx, client, config.Namespace, name, work)
}
