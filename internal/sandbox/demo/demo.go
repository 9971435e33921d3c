package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/deploy/crds"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

// networkVariables are what the services need of the user's environment to reach a real Git host.
var networkVariables = []string{
	"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR",
}

type demo struct {
	*input
	out io.Writer
	dir string
	sso bool

	cluster    *sandbox.Cluster
	kubeconfig string
	kedge      *sandbox.Kedge
	git        *githost.Host
	mail       *sandbox.Mailpit
	// served is the repository on the Git host that the user can push to, if there is one.
	served *githost.Repo
	// dashboard says where that is, and how to sign in.
	dashboard string
	// others has a command for each of the other clusters.
	others []string
	// kubectlDir is set if the user has no kubectl.
	kubectlDir string
}

func (d *demo) say(format string, args ...any) { fmt.Fprintf(d.out, format+"\n", args...) }

func (d *demo) kubectl(ctx context.Context, input string, args ...string) (string, error) {
	return d.cluster.Kubectl(ctx, d.kubeconfig, input, args...)
}

// run runs the demo until ctx ends.
func run(ctx context.Context, example, root, repo, sso string, out io.Writer) error {
	in, err := readInput(example, root, repo)
	if err != nil {
		return err
	}
	withSSO, err := parseSwitch(sso)
	if err != nil {
		return err
	}
	dir, remove, err := sandbox.TempDir("kedge-demo-")
	if err != nil {
		return err
	}
	defer remove()
	d := &demo{input: in, out: out, dir: dir, sso: withSSO}

	bin, err := d.startCluster(ctx)
	if d.cluster != nil {
		defer d.cluster.Close()
	}
	if err != nil {
		return err
	}
	opts := sandbox.KedgeOptions{Bin: bin, Cluster: d.cluster, Namespace: d.namespace}
	if redis, err := sandbox.StartRedis(ctx, d.logs()); err != nil {
		d.say("Going on without Redis: Kedge caches in memory, and polls for pushes. (%v)", err)
	} else {
		defer redis.Close()
		opts.Redis = redis.Address
	}
	if err := d.prepareKedge(ctx, opts); err != nil {
		return err
	}
	defer d.kedge.Close()
	for _, name := range d.example.clusters {
		d.say("Starting the cluster %s.", name)
		cluster, err := sandbox.StartCluster(ctx, filepath.Join(dir, name), sandbox.ClusterOptions{})
		if err != nil {
			return err
		}
		defer cluster.Close()
		if err := d.kedge.Register(ctx, name, cluster, nil); err != nil {
			return err
		}
		d.others = append(d.others, fmt.Sprintf("  kubectl --kubeconfig=%s get pods -A  # on %s\n", shellQuote(cluster.Kubeconfig), name))
	}

	if d.git, err = githost.Start(filepath.Join(dir, "git")); err != nil {
		return err
	}
	defer d.git.Close()
	if d.clone != "" {
		stop, err := d.serveClone(ctx)
		if err != nil {
			return fmt.Errorf("REPO=%s: %w", d.clone, err)
		}
		defer stop()
	} else if d.seed != "" {
		if err := d.serveExample(); err != nil {
			return err
		}
	}

	d.say("Starting Kedge: the repo server, the controllers and the API server.")
	if err := d.kedge.Start(ctx); err != nil {
		return err
	}
	password, err := d.cluster.Client.CoreV1().Secrets(d.namespace).Get(ctx, "argocd-initial-admin-secret", metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("read the admin's password: %w", err)
	}
	d.dashboard = fmt.Sprintf("The dashboard is at %s\nSign in as admin, with the password %s\n", d.kedge.URL(), password.Data["password"])
	d.say("\n%s", d.dashboard)
	if d.sso {
		if err := d.startSSO(ctx); err != nil {
			return err
		}
	}
	if d.mail, err = sandbox.StartMailpit(ctx, d.logs()); err != nil {
		return err
	}
	defer d.mail.Close()
	if err := d.kedge.StartNotifications(ctx, d.mail, demoNotifications(d.kedge.URL())); err != nil {
		return err
	}
	d.say("Applying %s. All else comes from Git.\n", filepath.Base(d.path))
	if d.seed != "" {
		d.manifests = strings.ReplaceAll(d.manifests, githost.Placeholder, d.git.URL())
	}
	if _, err := d.kubectl(ctx, d.manifests, "apply", "--filename=-"); err != nil {
		return fmt.Errorf("ROOT=%s: %w", d.path, err)
	}
	return d.follow(ctx)
}

func (d *demo) logs() string { return filepath.Join(d.dir, "kedge") }

// startCluster builds the services while the cluster starts, and returns their folder.
func (d *demo) startCluster(ctx context.Context) (bin string, err error) {
	cache := tools.Cache{Progress: d.out}
	if err := cache.Cluster(ctx); err != nil {
		return "", err
	}
	if _, err := cache.Mailpit(ctx); err != nil {
		return "", err
	}
	if d.sso {
		if _, err := cache.Dex(ctx); err != nil {
			return "", err
		}
	}
	if _, missing := exec.LookPath("kubectl"); missing != nil {
		if err := d.lendKubectl(ctx, cache); err != nil {
			return "", err
		}
	}
	d.say("Building Kedge's services, and starting a cluster on loopback: etcd, Kubernetes and one simulated node.")
	var group errgroup.Group
	group.Go(func() (err error) {
		bin, err = sandbox.BuildServices(ctx)
		return err
	})
	group.Go(func() (err error) {
		if d.cluster, err = sandbox.StartCluster(ctx, filepath.Join(d.dir, "cluster"), sandbox.ClusterOptions{CRDs: crds.Files}); err == nil {
			d.kubeconfig, err = d.cluster.AdminKubeconfig(d.namespace)
		}
		return err
	})
	err = group.Wait()
	return bin, err
}

// lendKubectl links kubectl into a folder of its own, since the cache's holds many programs that would shadow the user's.
func (d *demo) lendKubectl(ctx context.Context, cache tools.Cache) error {
	kubectl, err := cache.Kubernetes(ctx, "kubectl")
	if err != nil {
		return err
	}
	d.kubectlDir = filepath.Join(d.dir, "bin")
	return errors.Join(os.Mkdir(d.kubectlDir, 0o750), os.Symlink(kubectl, filepath.Join(d.kubectlDir, "kubectl")))
}

func (d *demo) prepareKedge(ctx context.Context, opts sandbox.KedgeOptions) (err error) {
	if d.kedge, err = sandbox.NewKedge(ctx, d.logs(), opts); err != nil {
		return err
	}
	for _, name := range networkVariables {
		if value, ok := os.LookupEnv(name); ok {
			d.kedge.RepoServer.Env = append(d.kedge.RepoServer.Env, name+"="+value)
			d.kedge.AppSetController.Env = append(d.kedge.AppSetController.Env, name+"="+value)
		}
	}
	settings := map[string]string{"kustomize.buildOptions": "--enable-helm"}
	if opts.Redis == "" {
		settings["timeout.reconciliation"], settings["timeout.reconciliation.jitter"] = "5s", "0s"
	}
	return d.kedge.Configure(ctx, settings)
}

func (d *demo) workingCopy() string { return filepath.Join(d.dir, "gitops") }

func (d *demo) serveExample() error {
	if err := d.git.Seed(d.seed); err != nil {
		return err
	}
	d.served = d.git.Repo(d.example.repo)
	d.git.AddWebhook(githost.Webhook{URL: d.kedge.WebhookURL()})
	d.say("Serving the example's repository at %s.", d.served.URL())
	// With an identity of its own, the clone takes commits from a user who has never set up Git.
	_, err := githost.Git(d.dir, "clone", "--quiet", "--config=user.name=Kedge demo", "--config=user.email=demo@kedge.invalid",
		d.served.URL(), d.workingCopy())
	return err
}

func (d *demo) instructions() string {
	var out strings.Builder
	out.WriteString(d.dashboard + "\n")
	fmt.Fprintf(&out, "To use the cluster, in another terminal:\n\n  export KUBECONFIG=%s\n", shellQuote(d.kubeconfig))
	if d.kubectlDir != "" {
		fmt.Fprintf(&out, "  export PATH=%s:\"$PATH\"\n", shellQuote(d.kubectlDir))
	}
	out.WriteString("  kubectl get applications,applicationsets\n" + strings.Join(d.others, ""))
	if d.seed != "" {
		fmt.Fprintf(&out, "\nA clone of the example is in %[1]s. Things to try:\n"+d.example.tips, shellQuote(d.workingCopy()))
	} else if d.served != nil {
		clone, _ := filepath.Abs(d.clone)
		fmt.Fprintf(&out, "\nTo deploy a change, commit it in your clone, and push it to the demo alone:\n\n  git -C %s push %s HEAD\n",
			shellQuote(clone), d.served.URL())
	}
	fmt.Fprintf(&out, mailTips, d.mail.URL)
	if d.sso {
		out.WriteString(d.ssoInstructions())
	}
	fmt.Fprintf(&out, "\nKedge's logs are in %s. Changes appear below.\nCtrl-C stops everything, and removes %s.\n", d.logs(), d.dir)
	return out.String()
}

var plainWord = regexp.MustCompile(`^[\w@./-]+$`)

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
