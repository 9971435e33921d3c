// Package migrate says what would change if Kedge took over an installation of Argo CD, and how to switch.
// It changes nothing: its only writes are dry runs.
package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/health"
	"github.com/kedge-cd/kedge/internal/ignore"
	"github.com/kedge-cd/kedge/internal/inventory"
	"github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Level says how much a finding matters.
type Level string

// The levels, gravest first.
const (
	// Unsupported is what Kedge cannot serve as it is.
	Unsupported Level = "unsupported"
	// Syncs is an Application that would sync on takeover, or a set that would change its Applications.
	Syncs Level = "syncs"
	// Unknown is what could not be found out.
	Unknown Level = "unknown"
	// Differs works, and behaves otherwise.
	Differs Level = "differs"
)

var levels = []Level{Unsupported, Syncs, Unknown, Differs}

// Finding is one thing to know before the switch.
type Finding struct {
	Level Level `json:"level"`
	// Subject is a kind and a name.
	Subject string `json:"subject"`
	Message string `json:"message"`
	Diff    string `json:"diff,omitempty"`
}

// Report is the outcome of a check.
type Report struct {
	// Version is that of this format.
	Version         int       `json:"version"`
	Namespace       string    `json:"namespace"`
	Applications    int       `json:"applications"`
	ApplicationSets int       `json:"applicationSets"`
	Rendered        bool      `json:"rendered"`
	Findings        []Finding `json:"findings"`
	// SelfManaging are the Applications that deploy Argo CD itself.
	SelfManaging []string `json:"selfManaging"`
	// Steps and WayBack are empty where Argo CD has already gone.
	Steps   []Step `json:"steps"`
	WayBack []Step `json:"wayBack"`
	// Values are for Kedge's chart.
	Values map[string]any `json:"-"`
}

// Clear reports whether nothing stands in the switch's way.
func (r *Report) Clear() bool {
	return !slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Level != Differs })
}

// Options shape a check.
type Options struct {
	inventory.Scope
	// Render also renders and compares each Application, and runs each set's generators. The program must have called render.ServeIfWorker.
	Render bool
}

// checker holds an installation, read as Kedge's services would read it.
type checker struct {
	*inventory.Inventory
	report *Report
	// scopeFlags name the same installation to another command.
	scopeFlags string

	apps      []*v1alpha1.Application
	sets      []*v1alpha1.ApplicationSet
	secrets   []*corev1.Secret
	workloads []workload
	accounts  []*inventory.Object
	services  []*inventory.Object
	// selves are those of apps that deploy Argo CD.
	selves []*v1alpha1.Application

	settings *settings.Snapshot
	clusters *clusters.Registry
	projects map[string]*project.Rules
	tracking resource.Tracking
	health   *health.Checker
	ignore   *ignore.System
	filter   *ignore.Filter
}

// Check reads the installation in the cluster of config.
func Check(ctx context.Context, config *rest.Config, client dynamic.Interface, opts Options) (*Report, error) {
	in, err := inventory.Read(ctx, client, opts.Scope)
	if err != nil {
		return nil, err
	}
	deployments, deploymentsErr := inventory.List(ctx, client, appsv1.SchemeGroupVersion.WithResource("deployments"), in.Namespace)
	statefulSets, statefulSetsErr := inventory.List(ctx, client, appsv1.SchemeGroupVersion.WithResource("statefulsets"), in.Namespace)
	accounts, accountsErr := inventory.List(ctx, client, corev1.SchemeGroupVersion.WithResource("serviceaccounts"), in.Namespace)
	services, servicesErr := inventory.List(ctx, client, corev1.SchemeGroupVersion.WithResource("services"), in.Namespace)
	if err := errors.Join(deploymentsErr, statefulSetsErr, accountsErr, servicesErr); err != nil {
		return nil, err
	}
	c := newChecker(in, slices.Concat(statefulSets, deployments))
	c.accounts, c.services, c.scopeFlags = accounts, services, flagsOf(opts)
	c.inspect(config)
	if c.report.Rendered = opts.Render; opts.Render {
		if err := c.renderAll(ctx, config, client); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(c.report.Findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(levels, a.Level)-slices.Index(levels, b.Level), cmp.Compare(a.Subject, b.Subject))
	})
	return c.report, nil
}

func newChecker(in *inventory.Inventory, workloads []*inventory.Object) *checker {
	c := &checker{
		Inventory: in, apps: inventory.All[v1alpha1.Application](in.Applications), sets: inventory.All[v1alpha1.ApplicationSet](in.Sets),
		secrets: inventory.All[corev1.Secret](in.Secrets), workloads: argoWorkloads(workloads),
		report: &Report{
			Version: 1, Namespace: in.Namespace, Applications: len(in.Applications), ApplicationSets: len(in.Sets),
			Findings: []Finding{}, SelfManaging: []string{}, Steps: []Step{}, WayBack: []Step{},
		},
	}
	c.settings = settings.NewSnapshot(inventory.All[corev1.ConfigMap](in.ConfigMaps), c.secrets)
	return c
}

// inspect does all that needs nothing but the objects. local is what in-cluster means.
func (c *checker) inspect(local *rest.Config) {
	c.checkSettings(local)
	c.checkWorkloads()
	c.checkNotifications()
	for _, app := range c.apps {
		c.checkApplication(app)
	}
	c.checkHealth()
	for _, set := range c.sets {
		c.checkSet(set)
	}
	c.planSwitch()
}

func (c *checker) note(level Level, subject, format string, args ...any) {
	message := redact.Text(fmt.Sprintf(format, args...), c.settings.SecretValues()...)
	c.report.Findings = append(c.report.Findings, Finding{Level: level, Subject: subject, Message: message})
}

// attach gives the last finding its diff.
func (c *checker) attach(diff string) {
	c.report.Findings[len(c.report.Findings)-1].Diff = redact.Text(diff, c.settings.SecretValues()...)
}

func (c *checker) refuse(subject string, problems ...error) {
	for _, problem := range problems {
		if problem != nil {
			c.note(Unsupported, subject, "%v", problem)
		}
	}
}

// name has a namespace only outside the control namespace.
func (c *checker) name(o metav1.Object) string {
	return strings.TrimPrefix(o.GetNamespace()+"/"+o.GetName(), c.Namespace+"/")
}

func (c *checker) subject(app *v1alpha1.Application) string { return "Application " + c.name(app) }

func (c *checker) setSubject(set *v1alpha1.ApplicationSet) string {
	return "ApplicationSet " + c.name(set)
}

func listOf(names []string) string { return wording.List(names, 10) }
