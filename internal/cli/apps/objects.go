package apps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const objectColumns = "GROUP KIND NAMESPACE NAME STATUS HEALTH HOOK MESSAGE"

// object is what an Application's status and its last sync say about one object, or about one run of a hook.
type object struct {
	resource.Key
	// status is a sync status or, for a hook, its phase.
	status, message string
	health          v1alpha1.HealthStatusCode
	hook            v1alpha1.HookType
	wave            int64
}

func (o object) cells() []any {
	return []any{o.Group, o.Kind, o.Namespace, o.Name, terminal.Status(o.status), terminal.Status(o.health), o.hook, o.message}
}

func statusKey(r v1alpha1.ResourceStatus) resource.Key {
	return resource.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

// objectsOf has the order of a sync: by phase, then by wave.
func objectsOf(app *v1alpha1.Application) (objects []object) {
	places, hookWaves := map[resource.Key]int{}, map[resource.Key]int64{}
	for _, r := range app.Status.Resources {
		if r.Hook {
			hookWaves[statusKey(r)] = r.SyncWave
			continue
		}
		o := object{Key: statusKey(r), status: string(r.Status), wave: r.SyncWave}
		if r.Health != nil {
			if o.health = r.Health.Status; o.health != v1alpha1.HealthHealthy {
				o.message = r.Health.Message
			}
		}
		places[o.Key], objects = len(objects), append(objects, o)
	}
	for _, r := range resultsOf(app) {
		key := resource.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
		switch i, listed := places[key]; {
		case r.HookType != "":
			objects = append(objects, object{Key: key, status: string(r.HookPhase), message: r.Message, hook: r.HookType, wave: hookWaves[key]})
		case !listed:
			objects = append(objects, object{Key: key, status: string(r.Status), message: r.Message})
		case r.Status == v1alpha1.ResultSyncFailed:
			objects[i].message = r.Message
		default:
			objects[i].message = cmp.Or(objects[i].message, r.Message)
		}
	}
	slices.SortStableFunc(objects, func(a, b object) int { return cmp.Or(cmp.Compare(a.phase(), b.phase()), cmp.Compare(a.wave, b.wave)) })
	return objects
}

func resultsOf(app *v1alpha1.Application) []v1alpha1.ResourceResult {
	if state := app.Status.OperationState; state != nil && state.SyncResult != nil {
		return state.SyncResult.Resources
	}
	return nil
}

func (o object) phase() int {
	return map[v1alpha1.HookType]int{v1alpha1.HookPreSync: -1, v1alpha1.HookPostSync: 1, v1alpha1.HookSyncFail: 2}[o.hook]
}

// stage names the object's part of a sync.
func (o object) stage() string {
	if o.phase() != 0 {
		return string(o.hook) + " hooks"
	}
	return fmt.Sprint("Wave ", o.wave)
}

func (o object) done() bool {
	return slices.Contains([]string{"Synced", "Succeeded", "Pruned"}, o.status) && (o.health == "" || o.health == v1alpha1.HealthHealthy)
}

// objectFilter is the values of --resource.
type objectFilter struct{ include, exclude []resource.Key }

const resourceUsage = "only the objects `GROUP:KIND:NAME`, where NAME may be NAMESPACE/NAME, any part may be *, and a leading ! leaves them out; may be repeated"

func parseObjectFilter(values []string) (f objectFilter, err error) {
	for _, value := range values {
		text, excluded := strings.CutPrefix(value, "!")
		parts := strings.SplitN(text, ":", 3)
		if len(parts) != 3 || parts[1] == "" || parts[2] == "" {
			return f, fmt.Errorf("--resource takes GROUP:KIND:NAME, such as apps:Deployment:web or :Service:shop/web, not %q", value)
		}
		key := resource.Key{Group: parts[0], Kind: parts[1], Name: parts[2]}
		if namespace, name, found := strings.Cut(key.Name, "/"); found {
			key.Namespace, key.Name = namespace, name
		}
		if excluded {
			f.exclude = append(f.exclude, key)
		} else {
			f.include = append(f.include, key)
		}
	}
	return f, nil
}

func (f objectFilter) empty() bool { return len(f.include)+len(f.exclude) == 0 }

func (f objectFilter) selects(key resource.Key) bool {
	is := func(pattern, value string) bool { return pattern == "*" || pattern == value }
	matches := func(p resource.Key) bool {
		return is(p.Group, key.Group) && is(p.Kind, key.Kind) && is(p.Name, key.Name) && is(cmp.Or(p.Namespace, "*"), key.Namespace)
	}
	return (len(f.include) == 0 || slices.ContainsFunc(f.include, matches)) && !slices.ContainsFunc(f.exclude, matches)
}
