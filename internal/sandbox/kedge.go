package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

// The binaries of the services.
const (
	RepoServer       = "kedge-repo-server"
	Controller       = "kedge-application-controller"
	APIServer        = "kedge-api-server"
	AppSetController = "kedge-appset-controller"
	Notifications    = "kedge-notifications"
)

// BuildServices brings the services' binaries in the repository's bin folder up to date, and returns that folder.
func BuildServices(ctx context.Context) (string, error) {
	return Build(ctx, RepoServer, Controller, AppSetController, APIServer, Notifications)
}

// Build is BuildServices for any of the binaries, such as "kedge".
func Build(ctx context.Context, binaries ...string) (string, error) {
	root, err := tools.Root()
	if err != nil {
		return "", err
	}
	bin := filepath.Join(root, "bin")
	unlock, err := tools.Lock(ctx, filepath.Join(bin, ".lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	args := []string{"build", "-C", root, "-o", bin + "/"}
	for _, binary := range binaries {
		args = append(args, "./cmd/"+binary)
	}
	return bin, tools.Run(ctx, "go", args...)
}

// Service is one of Kedge's services. It keeps its addresses across restarts.
type Service struct {
	*Process
	// Address serves the API, and MetricsAddress /metrics, /healthz and /readyz.
	Address, MetricsAddress string
}

// Ready asks the service's readiness probe, and returns its reason unless it passes.
func (s *Service) Ready(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+s.MetricsAddress+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reason, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s is not ready: %s", s.Name, reason)
	}
	return err
}

// KedgeOptions say where an installation runs.
type KedgeOptions struct {
	// Bin is the folder of the binaries.
	Bin     string
	Cluster *Cluster
	// Namespace is the control namespace. It is created if it is missing.
	Namespace string
	// Redis is HOST:PORT, or empty to run without it.
	Redis string
}

// Kedge is one installation: the services, on one control namespace.
type Kedge struct {
	RepoServer, Controller, AppSetController, APIServer *Service
	// Dex runs only after StartDex.
	Dex *Service
	// Notifications runs only after StartNotifications.
	Notifications *Service
	// User is the name under which the cluster records the installation's writes.
	User string

	group
	opts     KedgeOptions
	replicas []*Service
}

// NewKedge prepares an installation with its files and logs in dir. A service's Args and Env may be added to
// before Start.
func NewKedge(ctx context.Context, dir string, opts KedgeOptions) (*Kedge, error) {
	k := &Kedge{User: "kedge-" + opts.Namespace, opts: opts}
	if err := opts.Cluster.EnsureNamespace(ctx, opts.Namespace); err != nil {
		return nil, err
	}
	kubeconfig, err := opts.Cluster.UserKubeconfig(opts.Namespace, k.User, adminGroup, kedgeGroup)
	if err != nil {
		return nil, err
	}
	if k.RepoServer, err = k.newService(dir, RepoServer); err != nil {
		return nil, err
	}
	inCluster := []string{"--kubeconfig=" + kubeconfig, "--namespace=" + opts.Namespace, "--repo-server=" + k.RepoServer.Address}
	if k.Controller, err = k.newService(dir, Controller, inCluster...); err != nil {
		return nil, err
	}
	if k.Dex, err = k.newService(dir, APIServer, inCluster...); err != nil {
		return nil, err
	}
	k.Dex.Name, k.Dex.Args = "dex", slices.Insert(k.Dex.Args, 0, "dex")
	if k.APIServer, err = k.newService(dir, APIServer, append(inCluster, "--dex-server="+k.Dex.Address)...); err != nil {
		return nil, err
	}
	if k.AppSetController, err = k.newService(dir, AppSetController, inCluster...); err != nil {
		return nil, err
	}
	if k.Notifications, err = k.newService(dir, Notifications, inCluster...); err != nil {
		return nil, err
	}
	for _, service := range append(k.Services(), k.Notifications) {
		service.ready = service.Ready
	}
	return k, nil
}

func (k *Kedge) newService(dir, binary string, args ...string) (*Service, error) {
	addresses, err := k.reserve(2)
	if err != nil {
		k.Close()
		return nil, err
	}
	return &Service{Address: addresses[0], MetricsAddress: addresses[1], Process: k.add(&Process{
		Name: binary, path: filepath.Join(k.opts.Bin, binary), dir: dir, ready: accepting(addresses...),
		Args: slices.Concat([]string{"--plaintext", "--redis=" + k.opts.Redis, "--metrics-listen=" + addresses[1]}, args),
		Env:  []string{"KEDGE_LISTEN=" + addresses[0]},
	})}, nil
}

// Replica prepares one more process of a service, with ports and a log of its own. It is not started.
func (k *Kedge) Replica(of *Service) (*Service, error) {
	replica, err := k.newService(of.dir, filepath.Base(of.path))
	if err != nil {
		return nil, err
	}
	// Of two values of a flag, the later wins.
	replica.Args = append(slices.Clone(of.Args), "--metrics-listen="+replica.MetricsAddress)
	replica.Name, replica.ready = fmt.Sprintf("%s-%d", of.Name, len(k.replicas)+2), replica.Ready
	k.replicas = append(k.replicas, replica)
	return replica, nil
}

// Services lists the services, and then their replicas.
func (k *Kedge) Services() []*Service {
	return append([]*Service{k.RepoServer, k.Controller, k.AppSetController, k.APIServer}, k.replicas...)
}

// WebhookURL is where a Git host sends its pushes.
func (k *Kedge) WebhookURL() string { return "http://" + k.APIServer.Address + "/api/webhook" }

// Start starts the services that are not running.
func (k *Kedge) Start(ctx context.Context) error {
	var starts errgroup.Group
	starts.Go(func() error { return k.APIServer.Start(ctx) })
	starts.Go(func() error {
		// In this order the controller's first call does not fail and back off.
		if err := k.RepoServer.Start(ctx); err != nil {
			return err
		}
		starts.Go(func() error { return k.AppSetController.Start(ctx) })
		return k.Controller.Start(ctx)
	})
	return starts.Wait()
}

// Configure sets keys of argocd-cm in one write, and leaves the others alone. An empty value removes its key.
func (k *Kedge) Configure(ctx context.Context, settings map[string]string) error {
	const name = "argocd-cm"
	data := map[string]any{}
	for key, value := range settings {
		if data[key] = value; value == "" {
			data[key] = nil
		}
	}
	patch, err := json.Marshal(map[string]any{"data": data})
	if err != nil {
		return err
	}
	configMaps := k.opts.Cluster.Client.CoreV1().ConfigMaps(k.opts.Namespace)
	empty := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app.kubernetes.io/part-of": "argocd"}}}
	if _, err = configMaps.Create(ctx, empty, metav1.CreateOptions{}); err == nil || apierrors.IsAlreadyExists(err) {
		_, err = configMaps.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	if err != nil {
		return fmt.Errorf("change %s: %w", name, err)
	}
	return nil
}

// Register makes a cluster a destination, with a cluster Secret named "cluster-NAME".
func (k *Kedge) Register(ctx context.Context, name string, cluster *Cluster, labels map[string]string) error {
	config, err := json.Marshal(map[string]any{
		"bearerToken": cluster.Token, "tlsClientConfig": map[string]any{"caData": cluster.Config.CAData},
	})
	if err != nil {
		return err
	}
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "cluster-" + name, Labels: map[string]string{"argocd.argoproj.io/secret-type": "cluster"}},
		StringData: map[string]string{"name": name, "server": cluster.Config.Host, "config": string(config)},
	}
	maps.Copy(secret.Labels, labels)
	_, err = k.opts.Cluster.Client.CoreV1().Secrets(k.opts.Namespace).Create(ctx, secret, metav1.CreateOptions{})
	return err
}
