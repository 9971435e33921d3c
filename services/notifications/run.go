// Package notifications turns changes of Applications into messages.
//
// Each state that the watch shows is judged, in order (judge.go). What is due goes into an outbox, one for each object
// and destination (deliver.go), and is recorded in an annotation once it has been sent (ledger.go).
package notifications

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kedge-cd/kedge/internal/home"
	"github.com/kedge-cd/kedge/internal/lease"
	"github.com/kedge-cd/kedge/internal/notify"
	"github.com/kedge-cd/kedge/internal/process"
	"github.com/kedge-cd/kedge/internal/rival"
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
	// LeaseDuration is how long the leader can be silent before another replica takes over.
	LeaseDuration time.Duration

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
	cluster, err := home.Connect(ctx, config.ClusterOptions)
	if err != nil {
		return err
	}
	store := cluster.Settings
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

	report := newReporter(ctx, cluster.Typed, monitor)
	// A replica that stands by is ready, or a rolling update would never end.
	monitor.SetReady(nil)
	// Two replicas would send everything twice, and every rolling update has two.
	election := lease.Election{Name: name, Duration: config.LeaseDuration, Listening: config.MetricsListen, Counterpart: rival.Notifications}
	return election.Lead(ctx, cluster, func(ctx context.Context, cluster *home.Cluster) {
		c := &controller{config: config, selector: selector, home: cluster.Live, settings: store, browse: repov1.NewBrowseServiceClient(conn), reporter: report}
		c.run(ctx)
	})
}
