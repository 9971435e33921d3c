// Package update decides what a set may change of its stored Applications, and works out those changes.
package update

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Permissions are what a set may do beside creating (SET-42).
type Permissions struct{ Update, Delete bool }

// ReadPermissions takes a value of applicationsSync.
func ReadPermissions(text string) (Permissions, error) {
	switch v1alpha1.ApplicationsSyncPolicy(text) {
	case "", v1alpha1.ApplicationsSync:
		return Permissions{Update: true, Delete: true}, nil
	case v1alpha1.ApplicationsCreateUpdate:
		return Permissions{Update: true}, nil
	case v1alpha1.ApplicationsCreateDelete:
		return Permissions{Delete: true}, nil
	case v1alpha1.ApplicationsCreateOnly:
		return Permissions{}, nil
	}
	return Permissions{}, fmt.Errorf("%q is not sync, create-only, create-update or create-delete", text)
}

// Policy is what the installation lets all sets do.
type Policy struct {
	permissions                           Permissions
	overridable                           bool
	preservedAnnotations, preservedLabels []string
}

// ReadPolicy takes the keys of argocd-cmd-params-cm.
func ReadPolicy(params map[string]string) Policy {
	const prefix = "applicationsetcontroller."
	return Policy{
		// A policy that is misspelt was meant to forbid something.
		permissions:          settings.Read(params, prefix+"policy", Permissions{}, ReadPermissions),
		overridable:          settings.Read(params, prefix+"enable.policy.override", strings.TrimSpace(params[prefix+"policy"]) == "", strconv.ParseBool),
		preservedAnnotations: resource.SplitList(params[prefix+"global.preserved.annotations"]),
		preservedLabels:      resource.SplitList(params[prefix+"global.preserved.labels"]),
	}
}

// Permissions gives those of one set.
func (p Policy) Permissions(set *v1alpha1.ApplicationSet) Permissions {
	if own := set.Spec.SyncPolicy; p.overridable && own != nil && own.ApplicationsSync != nil {
		// The CRD admits no other word.
		allowed, _ := ReadPermissions(string(*own.ApplicationsSync))
		return allowed
	}
	return p.permissions
}
