package settings

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/params"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source/credential"
)

// The Secrets that are read by name.
const (
	MainSecret      = "argocd-secret"
	ServerTLSSecret = "argocd-server-tls"
)

const (
	mainConfigMap       = "argocd-cm"
	paramsConfigMap     = params.ConfigMap
	tlsCertsConfigMap   = "argocd-tls-certs-cm"
	knownHostsConfigMap = "argocd-ssh-known-hosts-cm"
	gpgKeysConfigMap    = "argocd-gpg-keys-cm"

	partOfLabel = "app.kubernetes.io/part-of"
	typeLabel   = "argocd.argoproj.io/secret-type"
)

var configMapNames = []string{mainConfigMap, paramsConfigMap, tlsCertsConfigMap, knownHostsConfigMap, gpgKeysConfigMap}

// objects is all that a Snapshot is made from, and no more, so that equal objects mean no change.
type objects struct {
	configMaps map[string]map[string]string
	secrets    map[string]*corev1.Secret
	unlabelled bool
}

func collect(configMaps []*corev1.ConfigMap, secrets []*corev1.Secret) objects {
	all := objects{configMaps: map[string]map[string]string{}, secrets: map[string]*corev1.Secret{}}
	for _, configMap := range configMaps {
		switch {
		// SYNC-46. Argo CD mounts the other ConfigMaps, so it reads them whatever their labels.
		case configMap.Name == mainConfigMap && configMap.Labels[partOfLabel] != "argocd":
			all.unlabelled = true
		case slices.Contains(configMapNames, configMap.Name) && len(configMap.Data) > 0:
			all.configMaps[configMap.Name] = configMap.Data
		}
	}
	for _, secret := range secrets {
		if !isSetting(secret) {
			continue
		}
		meta := metav1.ObjectMeta{Name: secret.Name, Namespace: secret.Namespace, Labels: secret.Labels}
		if secret.Labels[typeLabel] == "cluster" {
			meta.Annotations = secret.Annotations
		}
		all.secrets[secret.Name] = &corev1.Secret{ObjectMeta: meta, Data: secret.Data}
	}
	return all
}

func isSetting(secret *corev1.Secret) bool {
	return secret.Name == MainSecret || secret.Name == ServerTLSSecret ||
		secret.Labels[typeLabel] != "" || secret.Labels[partOfLabel] == "argocd"
}

// Snapshot is the settings at one moment. It is safe for concurrent use, so do not change what it returns.
type Snapshot struct {
	objects
	problems []string
	replaced chan struct{}

	clusters     []*corev1.Secret
	repositories []scoped
	byURL        map[scope]*repov1.Repository
	// shared holds the templates and the CAs, and index looks them up.
	shared         *repov1.Credentials
	index          *credential.Index
	renderSettings *repov1.Settings
	keyring        []string
	// offers remembers each project's *repov1.Credentials.
	offers sync.Map
}

// NewSnapshot reads settings from objects that come from elsewhere than a watch.
func NewSnapshot(configMaps []*corev1.ConfigMap, secrets []*corev1.Secret) *Snapshot {
	return build(collect(configMaps, secrets))
}

func build(from objects) *Snapshot {
	s := &Snapshot{objects: from, replaced: make(chan struct{}), clusters: from.secretsOfType("cluster")}
	if from.unlabelled {
		s.problems = append(s.problems, "the ConfigMap "+mainConfigMap+" is ignored: it lacks the label "+partOfLabel+"=argocd")
	}
	s.problems = append(s.problems, params.Ignored(s.Params())...)
	s.readRepositories()
	s.readRenderSettings()
	return s
}

func (o objects) secretsOfType(secretType string) []*corev1.Secret {
	var found []*corev1.Secret
	for _, secret := range o.secrets {
		if secret.Labels[typeLabel] == secretType {
			found = append(found, secret)
		}
	}
	slices.SortFunc(found, func(a, b *corev1.Secret) int { return cmp.Compare(a.Name, b.Name) })
	return found
}

// Replaced is closed once the Store has a newer Snapshot. Any number of readers may wait for it.
func (s *Snapshot) Replaced() <-chan struct{} { return s.replaced }

// Value returns a key of argocd-cm, or "".
func (s *Snapshot) Value(key string) string { return s.Values()[key] }

// Values returns all of argocd-cm.
func (s *Snapshot) Values() map[string]string { return s.configMaps[mainConfigMap] }

// Params returns all of argocd-cmd-params-cm.
func (s *Snapshot) Params() map[string]string { return s.configMaps[paramsConfigMap] }

// ClusterSecrets returns the Secrets that register clusters, by name. Of their metadata, they keep the
// name, namespace, labels and annotations.
func (s *Snapshot) ClusterSecrets() []*corev1.Secret { return s.clusters }

// Secret returns a key of argocd-secret, or "".
func (s *Snapshot) Secret(key string) string { return string(s.SecretData(MainSecret)[key]) }

// SecretData returns the data of MainSecret or ServerTLSSecret, or nil.
func (s *Snapshot) SecretData(name string) map[string][]byte {
	if secret, ok := s.secrets[name]; ok {
		return secret.Data
	}
	return nil
}

// Expand follows "$key" into argocd-secret, and "$name:key" into a Secret labelled as part of argocd.
// Any other text stays as it is, and so does a reference to nothing: it may be a password.
func (s *Snapshot) Expand(value string) string {
	key, ok := strings.CutPrefix(value, "$")
	if !ok {
		return value
	}
	data := s.SecretData(MainSecret)
	if name, within, ok := strings.Cut(key, ":"); ok {
		key, data = within, nil
		if secret, ok := s.secrets[name]; ok && secret.Labels[partOfLabel] == "argocd" {
			data = secret.Data
		}
	}
	if found, ok := data[key]; ok {
		return strings.TrimSpace(string(found))
	}
	return value
}
