package destinations

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	rbacv1apply "k8s.io/client-go/applyconfigurations/rbac/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
)

// These are the names that argocd gives, so that adding a cluster again makes no second set.
const (
	managerAccount = "argocd-manager"
	managerRole    = "argocd-manager-role"
	managerBinding = "argocd-manager-role-binding"
	tokenSuffix    = "-long-lived-token"
)

var applying = metav1.ApplyOptions{FieldManager: "kedge", Force: true}

// grant is Kedge's access to a cluster.
type grant struct {
	// existing, if set, is an account whose rights are left as they are.
	existing, namespace string
	only                []string
	clusterWide         bool
}

func (g *grant) token(c *command.Call, kube kubernetes.Interface) (string, error) {
	account := cmp.Or(g.existing, managerAccount)
	if g.existing != "" {
		if _, err := kube.CoreV1().ServiceAccounts(g.namespace).Get(c, account, metav1.GetOptions{}); err != nil {
			return "", fmt.Errorf("in the namespace %s: %w", g.namespace, err)
		}
	} else {
		scope := "the whole cluster"
		if !g.clusterWide {
			scope = "the namespaces " + strings.Join(g.only, ", ")
		}
		// As with argocd, a script is not asked: nothing is deleted.
		if terminal.Is(c.Command.InOrStdin()) {
			if err := c.Confirm("give the ServiceAccount %s/%s every right in %s of %s", g.namespace, account, scope, c.Args[0]); err != nil {
				return "", err
			}
		}
		if err := g.apply(c, kube); err != nil {
			return "", fmt.Errorf("make the ServiceAccount %s/%s and its rights: %w", g.namespace, account, err)
		}
		c.Notes.Line("The ServiceAccount ", g.namespace, "/", account, " has every right in ", scope, ".")
	}
	token, err := g.awaitToken(c, kube, account)
	if err != nil {
		return "", fmt.Errorf("get a token for the ServiceAccount %s/%s: %w", g.namespace, account, err)
	}
	return token, nil
}

func (g *grant) apply(ctx context.Context, kube kubernetes.Interface) error {
	if _, err := kube.CoreV1().ServiceAccounts(g.namespace).Apply(ctx, corev1apply.ServiceAccount(managerAccount, g.namespace), applying); err != nil {
		return err
	}
	rbac := kube.RbacV1()
	everything := rbacv1apply.PolicyRule().WithAPIGroups("*").WithResources("*").WithVerbs("*")
	subject := rbacv1apply.Subject().WithKind(rbacv1.ServiceAccountKind).WithName(managerAccount).WithNamespace(g.namespace)
	role := func(kind string) *rbacv1apply.RoleRefApplyConfiguration {
		return rbacv1apply.RoleRef().WithAPIGroup(rbacv1.GroupName).WithKind(kind).WithName(managerRole)
	}
	if g.clusterWide {
		paths := rbacv1apply.PolicyRule().WithNonResourceURLs("*").WithVerbs("*")
		if _, err := rbac.ClusterRoles().Apply(ctx, rbacv1apply.ClusterRole(managerRole).WithRules(everything, paths), applying); err != nil {
			return err
		}
		_, err := rbac.ClusterRoleBindings().Apply(ctx, rbacv1apply.ClusterRoleBinding(managerBinding).WithRoleRef(role("ClusterRole")).WithSubjects(subject), applying)
		return err
	}
	for _, namespace := range g.only {
		if _, err := rbac.Roles(namespace).Apply(ctx, rbacv1apply.Role(managerRole, namespace).WithRules(everything), applying); err != nil {
			return err
		}
		if _, err := rbac.RoleBindings(namespace).Apply(ctx, rbacv1apply.RoleBinding(managerBinding, namespace).WithRoleRef(role("Role")).WithSubjects(subject), applying); err != nil {
			return err
		}
	}
	return nil
}

// awaitToken uses a Secret, since the tokens that Kubernetes hands out otherwise expire.
func (g *grant) awaitToken(ctx context.Context, kube kubernetes.Interface, account string) (token string, _ error) {
	secrets := kube.CoreV1().Secrets(g.namespace)
	wanted := &corev1.Secret{
		Type:       corev1.SecretTypeServiceAccountToken,
		ObjectMeta: metav1.ObjectMeta{Name: account + tokenSuffix, Annotations: map[string]string{corev1.ServiceAccountNameKey: account}},
	}
	if _, err := secrets.Create(ctx, wanted, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return "", err
	}
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 30*time.Second, true, func(ctx context.Context) (bool, error) {
		secret, err := secrets.Get(ctx, wanted.Name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		if secret.Type != wanted.Type || secret.Annotations[corev1.ServiceAccountNameKey] != account {
			return false, fmt.Errorf("the Secret %s is something else", wanted.Name)
		}
		token = string(secret.Data[corev1.ServiceAccountTokenKey])
		return token != "", nil
	})
	return token, err
}
