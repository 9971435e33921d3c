package destinations

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/clusters"
	"github.com/kedge-cd/kedge/pkg/api/accountpb"
	"github.com/kedge-cd/kedge/pkg/api/clusterpb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
)

type addCommand struct {
	*description
	access                                            grant
	endpoint                                          *command.Choice
	aws                                               *v1alpha1pb.AWSAuthConfig
	exec                                              *v1alpha1pb.ExecProviderConfig
	kubeconfig, project, proxy                        string
	shard                                             int64
	inCluster, clusterResources, upsert, uncompressed bool
}

func newAdd() *cobra.Command {
	cmd := command.New("add [KUBE-CONTEXT]", `Add the cluster of a kubeconfig context

It makes the ServiceAccount argocd-manager there, gives it every right, and stores its token. With --namespace the
rights are for those namespaces only. Your own credentials are used for that, and are never stored.`,
		"kedge cluster add edge-admin --name edge --label stage=production", "kedge cluster add edge-admin --namespace shop", "kedge cluster add eks-admin --aws-cluster-name edge")
	flags := cmd.Flags()
	a := &addCommand{
		description: bindDescription(cmd),
		endpoint:    command.Choose(cmd, "cluster-endpoint", "", "where to take the cluster's address from", "kubeconfig", "kube-public", "internal"),
		aws: &v1alpha1pb.AWSAuthConfig{
			ClusterName: flags.String("aws-cluster-name", "", "sign in to this EKS cluster with Kedge's AWS identity, and make no account"),
			RoleARN:     flags.String("aws-role-arn", "", "the role to take for that"),
			Profile:     flags.String("aws-profile", "", "the profile to use for that"),
		},
		exec: &v1alpha1pb.ExecProviderConfig{
			Command:     flags.String("exec-command", "", "sign in with this program of Kedge's image, and make no account"),
			ApiVersion:  flags.String("exec-command-api-version", "client.authentication.k8s.io/v1beta1", "the API version that it speaks"),
			InstallHint: flags.String("exec-command-install-hint", "", "what to say if it is missing"),
		},
	}
	flags.StringArrayVar(&a.exec.Args, "exec-command-args", nil, "an argument for it; may be repeated")
	flags.StringToStringVar(&a.exec.Env, "exec-command-env", nil, "variables for it")
	flags.StringVar(&a.kubeconfig, "kubeconfig", "", "the kubeconfig `FILE`; by default kubectl's")
	flags.StringVar(&a.access.existing, "service-account", "", "use this ServiceAccount, with the rights that it has")
	flags.StringVar(&a.access.namespace, "system-namespace", metav1.NamespaceSystem, "the ServiceAccount's namespace")
	flags.StringVar(&a.project, "project", "", "the only project that may use the cluster")
	flags.StringVar(&a.proxy, "proxy-url", "", "the proxy through which Kedge reaches it")
	flags.Int64Var(&a.shard, "shard", -1, "the controller's shard")
	flags.BoolVar(&a.inCluster, "in-cluster", false, "Kedge runs in this cluster; the same as --cluster-endpoint internal")
	flags.BoolVar(&a.clusterResources, "cluster-resources", false, "with --namespace, manage cluster-wide objects too")
	flags.BoolVar(&a.upsert, "upsert", false, "replace one that exists and differs")
	flags.BoolVar(&a.uncompressed, "disable-compression", false, "ask the cluster for uncompressed answers")
	cmd.MarkFlagsMutuallyExclusive("aws-cluster-name", "exec-command", "service-account")
	return command.Run(command.Asks(cmd), a.run)
}

func (a *addCommand) run(c *command.Call) error {
	cluster, err := a.cluster()
	if err != nil {
		return err
	}
	config, err := a.load(c.Arg(0))
	if err != nil {
		return err
	}
	kube, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	a.name = cmp.Or(a.name, c.Args[0])
	cluster.Project, cluster.ClusterResources = &a.project, &a.clusterResources
	if a.shard >= 0 {
		cluster.Shard = &a.shard
	}
	cluster.Config = &v1alpha1pb.ClusterConfig{ProxyUrl: &a.proxy, DisableCompression: &a.uncompressed}
	if cluster.Server, cluster.Config.TlsClientConfig, err = a.address(c, config, kube); err != nil {
		return err
	}
	// Nothing is made in the cluster for a user whom Kedge will refuse.
	if err := mayAdd(c, cluster); err != nil {
		return err
	}
	switch {
	case a.aws.GetClusterName() != "":
		cluster.Config.AwsAuthConfig = a.aws
	case a.exec.GetCommand() != "":
		cluster.Config.ExecProviderConfig = a.exec
	default:
		a.access.only, a.access.clusterWide = cluster.GetNamespaces(), len(cluster.GetNamespaces()) == 0 || a.clusterResources
		token, err := a.access.token(c, kube)
		if err != nil {
			return err
		}
		cluster.Config.BearerToken = &token
	}
	_, err = service(c).Create(c, &clusterpb.ClusterCreateRequest{Cluster: cluster, Upsert: a.upsert})
	return report(c, cluster.GetServer(), "added", err)
}

func mayAdd(c *command.Call, cluster *v1alpha1pb.Cluster) error {
	object := strings.TrimPrefix(cluster.GetProject()+"/"+cluster.GetServer(), "/")
	answer, err := accountpb.NewAccountServiceClient(c).CanI(c, &accountpb.CanIRequest{Resource: "clusters", Action: "create", Subresource: object})
	if err == nil && answer.GetValue() != "yes" {
		err = fmt.Errorf("permission denied: clusters, create, %s (PermissionDenied)", object)
	}
	return err
}

func (a *addCommand) load(context string) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = a.kubeconfig
	all, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	if all.Contexts[context] == nil {
		return nil, fmt.Errorf("name one of the kubeconfig's contexts: %s", cmp.Or(strings.Join(slices.Sorted(maps.Keys(all.Contexts)), ", "), "it has none"))
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*all, context, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.Timeout = 30 * time.Second
	// Otherwise the cluster's warnings would reach the terminal as they are.
	config.WarningHandler = rest.NoWarnings{}
	a.proxy = cmp.Or(a.proxy, all.Clusters[all.Contexts[context].Cluster].ProxyURL)
	return config, rest.LoadTLSFiles(config)
}

// address says where Kedge finds the cluster, and how it recognises it.
func (a *addCommand) address(c *command.Call, config *rest.Config, kube kubernetes.Interface) (*string, *v1alpha1pb.TLSClientConfig, error) {
	trust := &v1alpha1pb.TLSClientConfig{Insecure: &config.Insecure, ServerName: &config.ServerName, CaData: config.CAData}
	switch {
	case a.inCluster || a.endpoint.Value == "internal":
		return new(clusters.InClusterServer), trust, nil
	case a.endpoint.Value == "kubeconfig":
		return &config.Host, trust, nil
	}
	info, err := kube.CoreV1().ConfigMaps(metav1.NamespacePublic).Get(c, "cluster-info", metav1.GetOptions{})
	if err != nil {
		return nil, nil, fmt.Errorf("read the cluster's public address: %w", err)
	}
	public, err := clientcmd.Load([]byte(info.Data["kubeconfig"]))
	if err != nil || len(public.Clusters) != 1 {
		return nil, nil, errors.Join(errors.New("the ConfigMap kube-public/cluster-info does not name one cluster"), err)
	}
	only := slices.Collect(maps.Values(public.Clusters))[0]
	return &only.Server, &v1alpha1pb.TLSClientConfig{CaData: only.CertificateAuthorityData}, nil
}
