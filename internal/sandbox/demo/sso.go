package main

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/sandbox"
)

var demoPolicy = fmt.Sprintf(`g, %s, role:admin
g, %s, role:shop
p, role:shop, applications, get, */storefront, allow
p, role:shop, applications, get, */orders, allow
p, role:shop, applications, sync, */storefront, allow
`, sandbox.Operator.Group, sandbox.Developer.Group)

// parseSwitch reads SSO.
func parseSwitch(value string) (bool, error) {
	if value != "" && value != "0" && value != "1" {
		return false, fmt.Errorf("SSO=%s: write SSO=1 to sign in through Dex", value)
	}
	return value == "1", nil
}

func (d *demo) startSSO(ctx context.Context) error {
	d.say("Starting Dex, with two users in two groups.")
	policy := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: rbac.ConfigMap}, Data: map[string]string{"policy.csv": demoPolicy}}
	if _, err := d.cluster.Client.CoreV1().ConfigMaps(d.namespace).Create(ctx, policy, metav1.CreateOptions{}); err != nil {
		return err
	}
	return d.kedge.StartDex(ctx, sandbox.DexUsers())
}

const ssoTips = `
To sign in through Dex, choose "Sign in with SSO" at %[1]s

  %[2]s is in %[3]s, and may do everything.
  %[4]s is in %[5]s, and sees only storefront and orders.

The password of both is %[6]q. With the CLI, after make build:

  bin/kedge login %[7]s --plaintext --sso

The policy is in the ConfigMap argocd-rbac-cm, and a change applies at once.
`

func (d *demo) ssoInstructions() string {
	return fmt.Sprintf(ssoTips, d.kedge.URL(), sandbox.Operator.Email(), sandbox.Operator.Group,
		sandbox.Developer.Email(), sandbox.Developer.Group, sandbox.UserPassword, d.kedge.APIServer.Address)
}
