package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

const (
	adminGroup = "system:masters"
	// kedgeGroup marks the users whose writes are audited.
	kedgeGroup = "kedge"
	// TokenUser is who Cluster.Token belongs to.
	TokenUser = "kedge"
)

// ClusterOptions say what a cluster has besides etcd and the API server.
type ClusterOptions struct {
	// Light leaves out the controllers, the scheduler and the node: objects are stored, and nothing acts on them.
	// There is then no garbage collection, and a deleted namespace stays Terminating.
	Light bool
	// CRDs holds YAML files to install, such as crds.Files.
	CRDs fs.FS
	// AuditReads has Requests list reads as well as writes.
	AuditReads bool
}

// Cluster is a real Kubernetes control plane, with one simulated node named "node".
type Cluster struct {
	// Config, the clients and Kubeconfig are an administrator's, with no rate limit.
	Config     *rest.Config
	Client     kubernetes.Interface
	Dynamic    dynamic.Interface
	Kubeconfig string
	// Token is a bearer token with all rights, for a cluster Secret.
	Token string
	// APIServer can be killed and started again, to play an outage. The controllers go and come with it.
	APIServer *Process

	group
	dir        string
	auditReads bool
	ca         *keyPair
	// stopKubelet is nil in a light cluster.
	stopKubelet func()
}

// StartCluster starts a cluster with its data and logs in dir, and returns when it can be used.
func StartCluster(ctx context.Context, dir string, opts ClusterOptions) (*Cluster, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, Token: rand.Text(), auditReads: opts.AuditReads}
	err = c.startControlPlane(ctx)
	// The garbage collector looks for new kinds only twice a minute, so the CRDs come before it.
	if err == nil && opts.CRDs != nil {
		err = c.InstallCRDs(ctx, opts.CRDs)
	}
	if err == nil && !opts.Light {
		err = c.startWorkloads(ctx)
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("start a cluster: %w", err)
	}
	return c, nil
}

// Close ends the cluster's processes. Its folder is the caller's to remove.
func (c *Cluster) Close() {
	c.group.Close()
	if c.stopKubelet != nil {
		c.stopKubelet()
	}
}

func (c *Cluster) startControlPlane(ctx context.Context) error {
	etcd, err := tools.Cache{}.Etcd(ctx)
	if err != nil {
		return err
	}
	apiServer, err := tools.Cache{}.Kubernetes(ctx, "kube-apiserver")
	if err != nil {
		return err
	}
	addresses, err := c.reserve(4)
	if err != nil {
		return err
	}
	store, peer, api, nowhere := addresses[0], addresses[1], addresses[2], addresses[3]
	if err := c.setUpTrust("https://" + api); err != nil {
		return err
	}

	storeURL, peerURL := "http://"+store, "http://"+peer
	err = c.start(ctx, &Process{Name: "etcd", path: etcd, ready: accepting(store), Args: []string{
		"--data-dir=etcd", "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls=" + storeURL, "--advertise-client-urls=" + storeURL,
		"--listen-peer-urls=" + peerURL, "--initial-advertise-peer-urls=" + peerURL, "--initial-cluster=default=" + peerURL,
		// A lone member waits out an election timeout before it leads.
		"--heartbeat-interval=20", "--election-timeout=100",
	}})
	if err != nil {
		return err
	}

	c.APIServer = &Process{Name: "kube-apiserver", path: apiServer, ready: c.apiReady,
		// Admission webhooks and aggregated APIs would be dialled on the machine's real network. A proxy that refuses
		// connections stops that, and does not apply to loopback.
		Env: []string{"HTTPS_PROXY=http://" + nowhere},
		Args: []string{
			"--etcd-servers=" + storeURL,
			"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + portOf(api),
			"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
			"--tls-cert-file=server.crt", "--tls-private-key-file=server.key", "--client-ca-file=ca.crt",
			"--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
			"--service-account-issuer=https://kubernetes.default.svc",
			"--service-account-key-file=server.key", "--service-account-signing-key-file=server.key",
			"--allow-privileged", "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
			"--audit-policy-file=audit-policy.yaml", "--audit-log-path=" + auditLog, "--audit-log-maxsize=10000",
		}}
	return c.start(ctx, c.APIServer)
}

func (c *Cluster) apiReady(ctx context.Context) error {
	// Error replies ask for a retry in a second or more, which is slower than asking again.
	if err := c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error(); err != nil {
		return err
	}
	_, err := c.Client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
	return err
}

func (c *Cluster) start(ctx context.Context, p *Process) error {
	p.dir = c.dir
	return c.add(p).Start(ctx)
}

// setUpTrust writes the API server's files, and makes the administrator's clients.
func (c *Cluster) setUpTrust(url string) (err error) {
	if c.ca, err = newAuthority(); err != nil {
		return err
	}
	server, err := c.ca.issue("kube-apiserver")
	if err != nil {
		return err
	}
	err = c.writeFiles(map[string][]byte{
		"ca.crt":            c.ca.certPEM,
		"server.crt":        server.certPEM,
		"server.key":        server.keyPEM,
		"tokens.csv":        fmt.Appendf(nil, "%s,%s,%[2]s,\"%s,%s\"\n", c.Token, TokenUser, adminGroup, kedgeGroup),
		"audit-policy.yaml": auditPolicy(c.auditReads),
	})
	if err != nil {
		return err
	}
	c.Config = &rest.Config{Host: url}
	if c.Kubeconfig, err = c.AdminKubeconfig(metav1.NamespaceDefault); err != nil {
		return err
	}
	if c.Config, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig); err != nil {
		return err
	}
	c.Config.QPS, c.Config.WarningHandler = -1, rest.NoWarnings{}
	if c.Client, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	c.Dynamic, err = dynamic.NewForConfig(c.Config)
	return err
}

func (c *Cluster) writeFiles(files map[string][]byte) error {
	if err := os.MkdirAll(c.dir, 0o750); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(c.dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// AdminKubeconfig writes an administrator's kubeconfig with a default namespace, and returns its path.
func (c *Cluster) AdminKubeconfig(namespace string) (string, error) {
	return c.UserKubeconfig(namespace, "admin", adminGroup)
}

// UserKubeconfig writes a kubeconfig for any user and groups, and returns its path. RBAC decides what they may do.
func (c *Cluster) UserKubeconfig(namespace, user string, groups ...string) (string, error) {
	pair, err := c.ca.issue(user, groups...)
	if err != nil {
		return "", err
	}
	const name = "kedge-sandbox"
	path := filepath.Join(c.dir, user+"@"+namespace+".kubeconfig")
	// A program that is starting may be reading an earlier one, so it is replaced whole.
	draft := path + "." + rand.Text()
	err = clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.Config.Host, CertificateAuthorityData: c.ca.certPEM}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {ClientCertificateData: pair.certPEM, ClientKeyData: pair.keyPEM}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	}, draft)
	if err != nil {
		return "", err
	}
	return path, os.Rename(draft, path)
}

// EnsureNamespace creates a namespace unless it exists.
func (c *Cluster) EnsureNamespace(ctx context.Context, name string) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if _, err := c.Client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

// Kubectl runs the real kubectl with a kubeconfig of this cluster and the given input, and returns its output.
func (c *Cluster) Kubectl(ctx context.Context, kubeconfig, input string, args ...string) (string, error) {
	kubectl, err := tools.Cache{}.Kubernetes(ctx, "kubectl")
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, kubectl, args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.dir, "KUBECONFIG=" + kubeconfig}
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}
