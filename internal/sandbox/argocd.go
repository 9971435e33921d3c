package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ArgoCDOptions say where Argo CD runs.
type ArgoCDOptions struct {
	// Binary is the path of argocd, which is every service.
	Binary string
	// Cluster must have the CRDs.
	Cluster *Cluster
	// Namespace is the control namespace. It is created if it is missing, and so are the settings that Argo CD needs.
	Namespace string
	// Redis is HOST:PORT.
	Redis string
}

// ArgoCD is an installation of Argo CD 3.5, to compare Kedge with or to migrate from.
type ArgoCD struct {
	RepoServer, Controller, AppSetController, APIServer *Service
	// User is the name under which the cluster records the installation's writes.
	User string

	group
}

// CheckArgoCD fails unless the binary is there, and PATH has the programs that it runs.
func CheckArgoCD(binary string) error {
	var errs []error
	for _, program := range []string{binary, "git", "helm", "kustomize", "git-verify-wrapper.sh"} {
		if _, err := exec.LookPath(program); err != nil {
			errs = append(errs, err)
		}
	}
	if len(errs) > 0 {
		return fmt.Errorf("to run Argo CD, put git, helm, kustomize and its own hack/git-verify-wrapper.sh on PATH: %w", errors.Join(errs...))
	}
	return nil
}

// NewArgoCD prepares an installation with its files and logs in dir. A service's Args and Env may be added to before
// Start. Not every port of Argo CD can be bound to one address, so it refuses unless the program has called Isolate.
func NewArgoCD(ctx context.Context, dir string, opts ArgoCDOptions) (*ArgoCD, error) {
	if err := onlyLoopback(); err != nil {
		return nil, fmt.Errorf("refusing to run Argo CD, which listens on all addresses: %w", err)
	}
	binary, err := filepath.Abs(opts.Binary)
	if err == nil {
		err = CheckArgoCD(binary)
	}
	if err == nil {
		err = opts.ensureSettings(ctx)
	}
	if err != nil {
		return nil, err
	}
	a := &ArgoCD{User: "argocd-" + opts.Namespace}
	kubeconfig, err := opts.Cluster.UserKubeconfig(opts.Namespace, a.User, adminGroup, kedgeGroup)
	if err != nil {
		return nil, err
	}
	addresses, err := a.reserve(8)
	if err != nil {
		a.Close()
		return nil, err
	}
	service := func(name, api, metrics string, args ...string) *Service {
		return &Service{Address: api, MetricsAddress: metrics, Process: a.add(&Process{
			Name: name, path: binary, dir: dir, ready: accepting(slices.Compact([]string{api, metrics})...),
			Args: append(args, "--loglevel=warn"),
			Env: []string{
				"ARGOCD_BINARY_NAME=" + name, "KUBECONFIG=" + kubeconfig, "ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false",
				// These are otherwise fixed paths outside dir.
				"ARGOCD_ASK_PASS_SOCK=" + filepath.Join(dir, "askpass.sock"), "ARGOCD_PLUGINSOCKFILEPATH=" + filepath.Join(dir, "plugins"),
				"ARGOCD_GNUPGHOME=" + filepath.Join(dir, "gnupg"),
			},
		})}
	}
	redis, repo := "--redis="+opts.Redis, addresses[0]
	a.RepoServer = service("argocd-repo-server", repo, addresses[1], redis, "--disable-tls", "--client-ca-path=",
		"--port="+portOf(repo), "--metrics-port="+portOf(addresses[1]))
	a.APIServer = service("argocd-server", addresses[2], addresses[3], redis, "--repo-server="+repo, "--repo-server-plaintext", "--insecure",
		"--port="+portOf(addresses[2]), "--metrics-port="+portOf(addresses[3]))
	a.Controller = service("argocd-application-controller", addresses[4], addresses[4], redis, "--repo-server="+repo, "--repo-server-plaintext",
		"--metrics-port="+portOf(addresses[4]))
	a.AppSetController = service("argocd-applicationset-controller", addresses[5], addresses[6], "--argocd-repo-server="+repo, "--repo-server-plaintext",
		"--webhook-addr="+addresses[5], "--metrics-addr="+addresses[6], "--probe-addr="+addresses[7])
	return a, nil
}

func (o ArgoCDOptions) ensureSettings(ctx context.Context) error {
	if err := o.Cluster.EnsureNamespace(ctx, o.Namespace); err != nil {
		return err
	}
	named := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: name, Labels: map[string]string{"app.kubernetes.io/part-of": "argocd"}}
	}
	core := o.Cluster.Client.CoreV1()
	_, settingsErr := core.ConfigMaps(o.Namespace).Create(ctx, &corev1.ConfigMap{ObjectMeta: named("argocd-cm")}, metav1.CreateOptions{})
	_, policyErr := core.ConfigMaps(o.Namespace).Create(ctx, &corev1.ConfigMap{ObjectMeta: named("argocd-rbac-cm")}, metav1.CreateOptions{})
	_, secretErr := core.Secrets(o.Namespace).Create(ctx, &corev1.Secret{ObjectMeta: named("argocd-secret")}, metav1.CreateOptions{})
	return errors.Join(slices.DeleteFunc([]error{settingsErr, policyErr, secretErr}, apierrors.IsAlreadyExists)...)
}

// Services lists the services.
func (a *ArgoCD) Services() []*Service {
	return []*Service{a.RepoServer, a.Controller, a.AppSetController, a.APIServer}
}

// WebhookURL is where a Git host sends its pushes for Applications.
func (a *ArgoCD) WebhookURL() string { return "http://" + a.APIServer.Address + "/api/webhook" }

// AppSetWebhookURL is where it sends them for ApplicationSets.
func (a *ArgoCD) AppSetWebhookURL() string {
	return "http://" + a.AppSetController.Address + "/api/webhook"
}

// Start starts the services that are not running.
func (a *ArgoCD) Start(ctx context.Context) error {
	var servers, controllers errgroup.Group
	servers.Go(func() error { return a.RepoServer.Start(ctx) })
	servers.Go(func() error { return a.APIServer.Start(ctx) })
	// The API server fills in argocd-secret, without which the controllers fail.
	if err := servers.Wait(); err != nil {
		return err
	}
	controllers.Go(func() error { return a.Controller.Start(ctx) })
	controllers.Go(func() error { return a.AppSetController.Start(ctx) })
	return controllers.Wait()
}
