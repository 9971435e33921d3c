package migrate

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kedge-cd/kedge/internal/inventory"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

type object = map[string]any

// fieldManager is that of Argo CD's applies, and of Kedge's.
const fieldManager = "argocd-controller"

// settingsValues maps the ConfigMaps to their keys under settings in the chart's values.
var settingsValues = map[string]string{
	"argocd-cm": "cm", "argocd-cmd-params-cm": "params", "argocd-rbac-cm": "rbac", "argocd-notifications-cm": "notifications",
	"argocd-ssh-known-hosts-cm": "knownHosts", "argocd-tls-certs-cm": "tlsCerts", "argocd-gpg-keys-cm": "gpgKeys",
}

// values are those with which Kedge's chart changes no setting, and keeps the names that the outside world knows.
func (c *checker) values() object {
	// To apply the chart's empty Secrets would remove the keys that the last apply set.
	all := object{"createSecrets": false}
	apart := c.deployedApart(func(r v1alpha1.ResourceStatus) bool {
		return r.Kind == "ConfigMap" && r.Namespace == c.Namespace && settingsValues[r.Name] != ""
	})
	if apart {
		all["create"] = false
	}
	for name, key := range settingsValues {
		data := c.Data(name)
		// The chart reads these two to choose permissions and routes.
		if name != "argocd-cm" && name != "argocd-cmd-params-cm" && data != nil {
			applied := appliedKeys(inventory.Find(c.ConfigMaps, name))
			maps.DeleteFunc(data, func(key, _ string) bool { return apart || !slices.Contains(applied, key) })
		}
		if len(data) > 0 {
			all[key] = data
		}
	}
	values := object{"argocdNames": true, "settings": all}
	for _, w := range c.workloads {
		part := object{}
		if account := inventory.Find(c.accounts, w.pod.ServiceAccountName); account != nil && account.GetName() != "default" {
			part["serviceAccount"] = object{"name": account.GetName(), "annotations": ownAnnotations(account)}
		}
		// The manifests and the chart both name the API's Service after its Deployment.
		if service := inventory.Find(c.services, w.name); service != nil && w.part == "apiServer" {
			part["service"] = c.serviceValues(service)
		}
		if w.part == "appsetController" {
			// Argo CD's Service has its port "metrics" at another number. An apply would merge the two, and be refused.
			part["service"] = object{"name": "kedge-appset-controller"}
		}
		if len(part) > 0 {
			values[w.part] = part
		}
	}
	return values
}

// exposure are the fields of a Service that say where it is reached, and by whom.
var exposure = []string{"loadBalancerIP", "loadBalancerClass", "loadBalancerSourceRanges", "externalIPs", "externalTrafficPolicy", "sessionAffinity"}

func (c *checker) serviceValues(service *inventory.Object) object {
	live, _ := service.Object["spec"].(object)
	spec := maps.Clone(live)
	maps.DeleteFunc(spec, func(key string, value any) bool {
		return !slices.Contains(exposure, key) || value == "None" || value == "Cluster"
	})
	for _, port := range inventory.As[corev1.Service](service).Spec.Ports {
		if port.Port != 80 && port.Port != 443 {
			c.note(Unsupported, "Service "+service.GetName(), "it has the port %d, and the chart's has only 80 and 443: move its clients to one of those", port.Port)
		}
	}
	return object{"name": service.GetName(), "type": resource.Text(live, "type"), "annotations": ownAnnotations(service), "spec": spec}
}

// appliedKeys are those of a ConfigMap that came from manifests. The others were set by hand or through the API, and stay out of Git.
func appliedKeys(configMap *inventory.Object) []string {
	var last corev1.ConfigMap
	// Without the annotation, there are no such keys.
	_ = json.Unmarshal([]byte(configMap.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &last)
	keys := slices.Collect(maps.Keys(last.Data))
	for _, entry := range configMap.GetManagedFields() {
		var fields struct {
			Data object `json:"f:data"`
		}
		if (entry.Manager == fieldManager || entry.Manager == "helm") && entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) == nil {
			for field := range fields.Data {
				keys = append(keys, strings.TrimPrefix(field, "f:"))
			}
		}
	}
	return keys
}

// ownAnnotations leaves out those that tools keep for themselves.
func ownAnnotations(o *inventory.Object) map[string]string {
	own := map[string]string{}
	for key, value := range o.GetAnnotations() {
		if domain, _, _ := strings.Cut(key, "/"); !slices.Contains([]string{"kubectl.kubernetes.io", "argocd.argoproj.io", "meta.helm.sh"}, domain) {
			own[key] = value
		}
	}
	return own
}
