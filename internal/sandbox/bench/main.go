// Command bench is `make bench`: it measures Kedge's binaries in the sandbox and, if it is given one, Argo CD's.
// docs/performance.md describes the workload. A wrong object fails the run. A missed target is only reported.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"k8s.io/klog/v2"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

type options struct {
	apps                             int
	cases                            []string
	argoCD, argoCRDs, profiles, plot string
}

var began = time.Now()

func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "%4.0f s  %s\n", time.Since(began).Seconds(), fmt.Sprintf(format, args...))
}

func main() {
	// client-go would report each watch that ends with a cluster.
	klog.SetLogger(klog.Logger{})
	b := &bench{}
	flag.IntVar(&b.apps, "apps", 1000, "the number of Applications")
	flag.StringVar(&b.argoCD, "argocd", "", "the path of an argocd binary, to measure that too")
	flag.StringVar(&b.argoCRDs, "argocd-crds", "", "the folder of Argo CD's CRDs")
	flag.StringVar(&b.profiles, "profiles", "", "a folder for CPU and heap profiles; taking them changes the figures")
	flag.StringVar(&b.plot, "plot", "", "where the case size writes its plot, as SVG")
	flag.Func("cases", "the cases of growth to add: all, or some of "+strings.Join(caseNames(), ","), func(text string) (err error) {
		b.cases, err = parseCases(text)
		return err
	})
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	err := b.check()
	if err == nil {
		err = b.prepare(ctx)
	}
	if err == nil {
		err = b.run(ctx)
	}
	stop()
	if b.report(os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "\nThe benchmark failed:", err)
		os.Exit(1)
	}
}

// check refuses at once what would otherwise fail after minutes.
func (o *options) check() error {
	if o.apps < fewestApps {
		return fmt.Errorf("APPS must be at least %d, for each push and each heal to have its own", fewestApps)
	}
	if o.apps > mostApps || (slices.Contains(o.cases, "size") && 10*o.apps > mostApps) {
		return fmt.Errorf("the sandbox has Service addresses for %d Applications, and the case size runs ten times APPS", mostApps)
	}
	if _, err := os.Stat(filepath.Dir(o.plot)); err != nil {
		return fmt.Errorf("PLOT: %w", err)
	}
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		return fmt.Errorf("the benchmark needs Linux's /proc, to find an engine's processes: %w", err)
	}
	if o.argoCD == "" {
		return nil
	}
	if crds, _ := filepath.Glob(filepath.Join(o.argoCRDs, "application*.yaml")); o.argoCRDs == "" || len(crds) == 0 {
		return errors.New("ARGOCD_CRDS must name the folder manifests/crds of Argo CD's source")
	}
	return sandbox.CheckArgoCD(o.argoCD)
}

// prepare gets all that may need the network, which Argo CD must then run without.
func (b *bench) prepare(ctx context.Context) (err error) {
	progress("Building Kedge")
	if b.bin, err = sandbox.Build(ctx, sandbox.RepoServer, sandbox.Controller, sandbox.AppSetController, sandbox.APIServer); err != nil || b.argoCD == "" {
		return err
	}
	_, etcdErr := tools.Cache{}.Etcd(ctx)
	_, kubernetesErr := tools.Cache{}.Kubernetes(ctx, "kube-apiserver")
	_, redisErr := tools.Cache{}.Redis(ctx)
	if err := errors.Join(etcdErr, kubernetesErr, redisErr); err != nil {
		return err
	}
	return sandbox.Isolate(ctx)
}
