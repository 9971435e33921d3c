package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// kubeFlags are those of the commands that talk to Kubernetes itself.
type kubeFlags struct {
	kubeconfig, kubeContext, namespace string
}

func (k *kubeFlags) bindKube(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&k.kubeconfig, "kubeconfig", "", "the kubeconfig `FILE`; by default kubectl's")
	flags.StringVar(&k.kubeContext, "context", "", "the kubeconfig's context; by default the current one")
	flags.StringVarP(&k.namespace, "namespace", "n", "argocd", "the control namespace")
}

func (k *kubeFlags) connectKube() (*rest.Config, dynamic.Interface, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = k.kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: k.kubeContext}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, nil, errors.New("no cluster to talk to: give --kubeconfig, or set $KUBECONFIG")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", cmp.Or(k.kubeconfig, "the kubeconfig"), err)
	}
	config.QPS, config.UserAgent, config.WarningHandler = -1, "kedge", rest.NoWarnings{}
	// The config itself is for watches too, which must not time out.
	bounded := rest.CopyConfig(config)
	bounded.Timeout = time.Minute
	client, err := dynamic.NewForConfig(bounded)
	return config, client, err
}
