package appsetcontroller

import (
	"maps"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/internal/generate"
	"github.com/kedge-cd/kedge/internal/generate/inputs"
	"github.com/kedge-cd/kedge/internal/generate/update"
	"github.com/kedge-cd/kedge/internal/operation"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const paramPrefix = "applicationsetcontroller."

// policy is the settings and the projects at one moment.
type policy struct {
	*rulebook
	projects map[string]*v1alpha1.AppProject
}

// rulebook is what the settings alone decide.
type rulebook struct {
	scope    inputs.Scope
	clusters *clusters.Registry

	namespaces                 []string
	updates                    update.Policy
	dryRun                     bool
	gitPeriod                  time.Duration
	maxResources               int
	guardPercent, guardMinimum int
}

// params is argocd-cmd-params-cm under the flags. Its methods take keys without paramPrefix.
type params map[string]string

func paramsOf(config Config, snapshot *settings.Snapshot) params {
	all := params{}
	maps.Copy(all, snapshot.Params())
	maps.Copy(all, config.Params)
	return all
}

func (p params) text(key string) string   { return strings.TrimSpace(p[paramPrefix+key]) }
func (p params) list(key string) []string { return resource.SplitList(p.text(key)) }

func (p params) flag(key string, fallback bool) bool {
	return settings.Read(p, paramPrefix+key, fallback, strconv.ParseBool)
}

func newRulebook(config Config, snapshot *settings.Snapshot) *rulebook {
	p, cm := paramsOf(config, snapshot), snapshot.Values()
	b := &rulebook{
		scope:        inputs.NewScope(snapshot, p),
		namespaces:   p.list("namespaces"),
		updates:      update.ReadPolicy(p),
		dryRun:       p.flag("dryrun", false),
		gitPeriod:    settings.Read(p, paramPrefix+"requeue.after", generate.GitPeriod, operation.ParseDuration),
		maxResources: settings.Read(p, paramPrefix+"status.max.resources.count", 5000, strconv.Atoi),
		guardPercent: settings.Read(cm, "kedge.deletion.guard.percent", 50, strconv.Atoi),
		guardMinimum: settings.Read(cm, "kedge.deletion.guard.minimum", 5, strconv.Atoi),
	}
	// The application controller logs what is wrong with a cluster, and this one never connects to any.
	b.clusters, _ = clusters.NewRegistry(snapshot.ClusterSecrets(), cm, &rest.Config{})
	return b
}
