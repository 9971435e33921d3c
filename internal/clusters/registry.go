// Package clusters turns cluster Secrets into destinations and connections.
package clusters

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/share"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// The address and the name of the cluster that Kedge runs in.
const (
	InClusterServer = "https://kubernetes.default.svc"
	InClusterName   = "in-cluster"
)

const (
	secretTypeLabel = "argocd.argoproj.io/secret-type"
	inClusterKey    = "cluster.inClusterEnabled"
)

// ErrUnknown means that no Secret claims a destination. A broken Secret gives another error.
var ErrUnknown = errors.New("not found")

// Registry is the set of clusters at one moment. It never changes, and is safe for concurrent use.
type Registry struct {
	byServer map[string]*claim
	byName   map[string][]*claim
}

// claim is a Secret's cluster, which has only its name and server if there is an error.
type claim struct {
	cluster *Cluster
	err     error
}

// NewRegistry reads those of secrets that are labelled as clusters. local is the connection that
// in-cluster stands for.
func NewRegistry(secrets []*corev1.Secret, cm map[string]string, local *rest.Config) (*Registry, []error) {
	r := &Registry{byServer: map[string]*claim{}, byName: map[string][]*claim{}}
	inCluster := InClusterEnabled(cm)
	var problems []error
	// Oldest first, so that a new Secret cannot take over a server.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b *corev1.Secret) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	}) {
		if secret.Labels[secretTypeLabel] != "cluster" {
			continue
		}
		cluster, err := FromSecret(secret, local)
		if cluster.Server == InClusterServer && !inCluster {
			err = fmt.Errorf("key server: argocd-cm key %s turns that cluster off", inClusterKey)
		}
		if err != nil {
			err = fmt.Errorf("cluster Secret %s: %w", secret.Name, err)
			problems = append(problems, err)
		}
		c := &claim{cluster, err}
		if first := r.byServer[cluster.Server]; first != nil && cluster.Server != "" {
			problems = append(problems, fmt.Errorf("cluster Secret %s: key server: the older Secret %s has the same server, "+
				"and is used for destinations that give the server", secret.Name, first.cluster.Secret))
		} else {
			r.byServer[cluster.Server] = c
		}
		r.byName[cluster.Name] = append(r.byName[cluster.Name], c)
	}
	if inCluster && r.byServer[InClusterServer] == nil {
		cluster := &Cluster{Name: InClusterName, Server: InClusterServer, local: local}
		cluster.Fingerprint = cluster.fingerprint()
		r.byServer[InClusterServer] = &claim{cluster: cluster}
	}
	if inCluster && r.byName[InClusterName] == nil {
		r.byName[InClusterName] = []*claim{r.byServer[InClusterServer]}
	}
	return r, problems
}

// InClusterEnabled reports whether argocd-cm lets Kedge deploy to its own cluster.
func InClusterEnabled(cm map[string]string) bool {
	return strings.TrimSpace(cm[inClusterKey]) != "false"
}

// Lookup resolves a destination. Do not change the result.
func (r *Registry) Lookup(dest v1alpha1.ApplicationDestination) (*Cluster, error) {
	var (
		found *claim
		err   error
	)
	switch {
	case dest.Server != "" && dest.Name != "":
		return nil, fmt.Errorf("application destination can't have both name and server defined: remove %q or %q", dest.Name, dest.Server)
	case dest.Name != "":
		found, err = r.named(dest.Name)
	case dest.Server != "":
		if found = r.byServer[trimServer(dest.Server)]; found == nil {
			err = unknown("server", trimServer(dest.Server))
		}
	default:
		return nil, errors.New("application destination has neither a server nor a name: set one")
	}
	if err != nil {
		return nil, err
	}
	if found.err != nil {
		return nil, found.err
	}
	return found.cluster, nil
}

// Unit is the part of the controller's work that an Application belongs to. Those whose destination cannot be
// used count as one more cluster.
func (r *Registry) Unit(app *v1alpha1.Application) share.Unit {
	var server string
	if cluster, err := r.Lookup(app.Spec.Destination); err == nil {
		server = cluster.Server
	}
	return share.UnitOf(server, app.Namespace+"/"+app.Name)
}

func (r *Registry) named(name string) (*claim, error) {
	claims := r.byName[name]
	if len(claims) == 0 {
		return nil, unknown("name", name)
	}
	if len(claims) == 1 {
		return claims[0], nil
	}
	secrets := make([]string, len(claims))
	for i, c := range claims {
		secrets[i] = c.cluster.Secret
	}
	return nil, fmt.Errorf("there are %d clusters with the same name %q: rename all but one of the Secrets %s",
		len(claims), name, strings.Join(secrets, ", "))
}

func unknown(key, value string) error {
	if value == InClusterName || value == InClusterServer {
		return fmt.Errorf("cluster %q %w: argocd-cm key %s turns it off", value, ErrUnknown, inClusterKey)
	}
	return fmt.Errorf("cluster %q %w: no Secret labelled %s=cluster has that %s", value, ErrUnknown, secretTypeLabel, key)
}

// All returns the usable clusters, one for each server, sorted by server. Do not change them.
func (r *Registry) All() []*Cluster {
	var all []*Cluster
	for _, c := range r.byServer {
		if c.err == nil {
			all = append(all, c.cluster)
		}
	}
	slices.SortFunc(all, func(a, b *Cluster) int { return cmp.Compare(a.Server, b.Server) })
	return all
}

func trimServer(server string) string { return strings.TrimRight(strings.TrimSpace(server), "/") }
