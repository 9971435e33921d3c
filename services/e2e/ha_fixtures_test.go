package e2e

import (
	"fmt"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/lease"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/share"
)

// endless is a lease that no test outlasts, so whatever resumes under it did not wait for one to run out.
const endless = "--lease-duration=1h"

// crew is an installation with several controllers, which split even the smallest cluster.
type crew struct {
	*Env
	controllers []*sandbox.Service
	directory   *lease.Directory
}

func newCrew(t *testing.T, leaseFlag string, opts Options) *crew {
	t.Helper()
	opts.Args = map[string][]string{sandbox.Controller: {leaseFlag, "--split-above=0"}}
	e := own(t, opts)
	client, err := live.NewClient(e.Cluster.Config)
	e.Must(err)
	return &crew{Env: e, controllers: []*sandbox.Service{e.Controller}, directory: lease.Follow(t.Context(), client, e.Control)}
}

func (c *crew) run(name string, test func(c *crew)) {
	t := c.t.(*testing.T)
	if !t.Run(name, func(t *testing.T) { test(&crew{Env: c.In(t), controllers: c.controllers, directory: c.directory}) }) {
		t.FailNow()
	}
}

func (e *Env) replica(of *sandbox.Service) *sandbox.Service {
	e.t.Helper()
	replica, err := e.Replica(of)
	e.Must(err)
	e.Start(replica)
	return replica
}

// grow adds a controller, and waits until each holds some of the Applications.
func (c *crew) grow(apps []string) {
	c.t.Helper()
	c.controllers = append(c.controllers, c.replica(c.Controller))
	c.spread(apps, c.controllers...)
}

// spread waits until the Applications are held by the given controllers, as evenly as can be.
func (c *crew) spread(apps []string, among ...*sandbox.Service) {
	c.t.Helper()
	c.Eventually(fmt.Sprintf("%d controllers to share the work", len(among)), func() bool {
		var counts []int
		total := 0
		for _, controller := range among {
			count := len(c.heldBy(controller, apps))
			counts, total = append(counts, count), total+count
		}
		return total == len(apps) && slices.Max(counts)-slices.Min(counts) <= 1
	})
}

func (c *crew) unit(app string) share.Unit {
	return share.UnitOf(clusters.InClusterServer, c.Control+"/"+app)
}

// holder is nil for an Application that nobody holds.
func (c *crew) holder(app string) *sandbox.Service {
	roster, _ := c.directory.Current()
	address, _ := roster.Address(c.unit(app))
	if i := slices.IndexFunc(c.controllers, func(s *sandbox.Service) bool { return s.Address == address }); i >= 0 {
		return c.controllers[i]
	}
	return nil
}

func (c *crew) heldBy(controller *sandbox.Service, apps []string) []string {
	return slices.DeleteFunc(slices.Clone(apps), func(app string) bool { return c.holder(app) != controller })
}

// apart makes names from prefixes, so that no two Applications are in one slice.
func (c *crew) apart(prefixes ...string) (names []string) {
	for _, prefix := range prefixes {
		names = append(names, nameWhere(prefix, func(name string) bool {
			return !slices.ContainsFunc(names, func(other string) bool { return c.unit(other) == c.unit(name) })
		}))
	}
	return names
}

func nameWhere(prefix string, fits func(string) bool) string {
	for i := 0; ; i++ {
		if name := fmt.Sprint(prefix, "-", i); fits(name) {
			return name
		}
	}
}

// pause stops a process as a starved node or a migrating machine would, until resume.
func (e *Env) pause(service *sandbox.Service) (resume func()) {
	e.t.Helper()
	e.Must(service.Signal(syscall.SIGSTOP))
	return sync.OnceFunc(func() { e.Must(service.Signal(syscall.SIGCONT)) })
}

// hooked is a sync in four steps, of which the second waits for a gate. Its hooks leave no trace but the audit log's.
func hooked(name, gate string) string {
	gone := policy("BeforeHookCreation,HookSucceeded")
	return documents(configMap(name+"-first", "1", hook("PreSync"), gone), job(name+"-migrate", hook("PreSync"), wave(1), gone, heldBy(gate)),
		configMap(name, "1"), configMap(name+"-last", "1", hook("PostSync"), gone))
}

// ranOnce fails unless each of hooked's steps was taken exactly once.
func (e *Env) ranOnce(names ...string) {
	e.t.Helper()
	for _, name := range names {
		e.Eventually("the last hook to be recorded", func() bool { return e.count("delete configmaps/"+name+"-last") > 0 })
		steps := []string{name + "-first", name + "-migrate", name, name + "-last"}
		if got := slices.DeleteFunc(e.created(), func(created string) bool { return !slices.Contains(steps, created) }); !slices.Equal(got, steps) {
			e.t.Errorf("created %v, want %v", got, steps)
		}
	}
}
