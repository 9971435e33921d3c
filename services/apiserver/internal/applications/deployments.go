package applications

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// CompareDeployments does what two calls of GetManifests cannot: those take today's parameters, and mask a Secret
// that changed like one that did not.
func (e *Extensions) CompareDeployments(ctx context.Context, request *kedgepb.CompareDeploymentsRequest) (*kedgepb.CompareDeploymentsResponse, error) {
	app, err := e.service.find(ctx, refOf(request), rbac.Get)
	if err != nil {
		return nil, err
	}
	before, err := e.service.deployed(ctx, app, request.GetFrom())
	if err != nil {
		return nil, err
	}
	after, err := e.service.deployed(ctx, app, request.GetTo())
	if err != nil {
		return nil, err
	}
	either := maps.Clone(before)
	maps.Copy(either, after)
	response := &kedgepb.CompareDeploymentsResponse{}
	for _, key := range slices.SortedFunc(maps.Keys(either), resource.Key.Compare) {
		if after[key] != nil {
			response.Kept = append(response.Kept, strings.Join([]string{key.Group, key.Kind, key.Namespace, key.Name}, "/"))
		}
		if reflect.DeepEqual(before[key], after[key]) {
			continue
		}
		shown := redact.Objects(e.service.backend.Settings().Values(), before[key], after[key])
		// Decoded JSON always encodes, and no object is "null".
		from, _ := json.Marshal(shown[0])
		to, _ := json.Marshal(shown[1])
		response.Changes = append(response.Changes, &kedgepb.ManifestChange{
			Group: key.Group, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, Before: string(from), After: string(to),
		})
	}
	return response, nil
}

// deployed renders an entry of the history, if the project still permits its sources.
func (s *Service) deployed(ctx context.Context, app *v1alpha1.Application, id int64) (map[resource.Key]map[string]any, error) {
	entry := historyEntry(app, id)
	if entry == nil {
		return nil, invalid("application %s does not have deployment with id %d", application.Key(app), id)
	}
	sources, revisions := application.SourcesOf(entry.Source, entry.Sources).List, application.Revisions(entry.Revision, entry.Revisions)
	if len(sources) == 0 || len(sources) != len(revisions) {
		return nil, notNow("deployment %d does not record its sources and their revisions", id)
	}
	d, err := s.destination(app)
	if err != nil {
		return nil, err
	}
	request, err := s.request(app, d.rules, sources)
	if err != nil {
		return nil, err
	}
	for i, source := range request.GetSources() {
		source.Revision = revisions[i]
	}
	rendered, err := s.render(ctx, d, request)
	if err != nil {
		return nil, err
	}
	objects := map[resource.Key]map[string]any{}
	for _, source := range rendered {
		for _, data := range source.GetManifests() {
			manifest, err := resource.ParseManifest(data)
			if err != nil {
				return nil, notNow("%v", err)
			}
			// ParseManifest has decoded the same bytes.
			object, _ := resource.Decode(data)
			objects[resource.Key{
				Group: manifest.GVK.Group, Kind: manifest.GVK.Kind, Namespace: cmp.Or(manifest.Namespace, app.Spec.Destination.Namespace),
				Name: cmp.Or(manifest.Name, manifest.GenerateName),
			}] = object
		}
	}
	return objects, nil
}
