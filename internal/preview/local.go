package preview

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Local is a folder that stands in for the path of an Application's only source.
type Local struct {
	// Root, if set, is the top of the repository that Dir is in. A Git clone needs none.
	Dir, Root string
	App       *v1alpha1.Application
	Instance  string
	// Settings are keys of argocd-cm.
	Settings    map[string]string
	KubeVersion string
	APIVersions []string
}

// RenderLocal gives the manifests, as JSON. The program must have called render.ServeIfWorker.
func RenderLocal(ctx context.Context, f Local) ([][]byte, error) {
	spec, options := application.SpecSources(f.App).List[0], Options{Roots: []string{f.Dir}}
	if f.Root != "" {
		options.Repositories = map[string]string{spec.RepoURL: f.Root}
	}
	w, err := Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	root := w.roots[0]
	spec.RepoURL, spec.Path, spec.Chart, spec.TargetRevision = root.repo.url, root.path, "", ""
	encoded, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	project := application.Project(f.App)
	snapshot := settings.NewSnapshot([]*corev1.ConfigMap{{ObjectMeta: metav1.ObjectMeta{Name: "argocd-cm"}, Data: f.Settings}}, nil)
	request := &repov1.RenderRequest{
		Application:  &repov1.Application{Name: f.App.Name, InstanceName: f.Instance, DestinationNamespace: f.App.Spec.Destination.Namespace, Project: project},
		Sources:      []*repov1.Source{{Spec: encoded, Repository: snapshot.Repository(spec.RepoURL, project), Revision: w.head.revision(root.repo)}},
		Capabilities: &repov1.Capabilities{KubeVersion: f.KubeVersion, ApiVersions: f.APIVersions},
	}
	snapshot.Complete(request, openProject(project, f.App.Namespace))
	response, err := w.engine.Render(context.WithValue(ctx, sideKey{}, w.head), request)
	if err != nil {
		return nil, err
	}
	return response.GetSources()[0].GetManifests(), nil
}
