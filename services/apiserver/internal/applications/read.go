package applications

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/rbac"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/rpc/controllerv1"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/tree"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/pkg/api/k8spb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/controllers"
	"github.com/kedge-cd/kedge/services/apiserver/internal/port"
)

// healthTimeout is how long a reply waits for each object's health, which it can do without.
const healthTimeout = 2 * time.Second

func message(app *v1alpha1.Application) *v1alpha1pb.Application {
	return convert.Message[*v1alpha1pb.Application](app)
}

// projectsOf joins the field's two names.
func projectsOf(query *applicationpb.ApplicationQuery) []string {
	return slices.DeleteFunc(slices.Concat(query.GetProject(), query.GetProjects()), func(name string) bool { return name == "" })
}

// matcher leaves permissions aside.
func matcher(query *applicationpb.ApplicationQuery) (func(*v1alpha1.Application) bool, error) {
	selector, err := labels.Parse(query.GetSelector())
	if err != nil {
		return nil, invalid("selector: %v", err)
	}
	name, namespace, projects, repo := query.GetName(), query.GetAppNamespace(), projectsOf(query), source.NormalizeURL(query.GetRepo())
	from := func(s v1alpha1.ApplicationSource) bool { return source.NormalizeURL(s.RepoURL) == repo }
	return func(app *v1alpha1.Application) bool {
		return (name == "" || app.Name == name) && (namespace == "" || app.Namespace == namespace) &&
			(len(projects) == 0 || slices.Contains(projects, application.Project(app))) && selector.Matches(labels.Set(app.Labels)) &&
			(query.GetRepo() == "" || slices.ContainsFunc(application.SpecSources(app).List, from))
	}, nil
}

// visible lists the Applications that the caller may get, by name.
func (s *Service) visible(ctx context.Context) (apps []*v1alpha1.Application, version string, err error) {
	all, version, err := s.backend.Apps.List()
	allowed := access.FilterFor(ctx, rbac.Applications, rbac.Get)
	return slices.DeleteFunc(slices.Clone(all), func(app *v1alpha1.Application) bool { return !allowed(s.object(app)) }), version, err
}

func (s *Service) List(ctx context.Context, query *applicationpb.ApplicationQuery) (*v1alpha1pb.ApplicationList, error) {
	matches, err := matcher(query)
	if err != nil {
		return nil, err
	}
	apps, version, err := s.visible(ctx)
	if err != nil {
		return nil, err
	}
	apps = slices.DeleteFunc(apps, func(app *v1alpha1.Application) bool { return !matches(app) })
	list := &v1alpha1pb.ApplicationList{Metadata: &k8spb.ListMeta{ResourceVersion: &version}}
	if reply := port.EncodedReply(ctx); reply != nil {
		data, err := s.encodings.list(apps, version)
		reply(data)
		return list, err
	}
	for _, app := range apps {
		list.Items = append(list.Items, message(app))
	}
	return list, nil
}

func (s *Service) Get(ctx context.Context, query *applicationpb.ApplicationQuery) (*v1alpha1pb.Application, error) {
	r := ref{name: query.GetName(), namespace: query.GetAppNamespace()}
	switch projects := slices.Compact(projectsOf(query)); len(projects) {
	case 0:
	case 1:
		r.project = projects[0]
	default:
		return nil, invalid("name one project or none, not %d", len(projects))
	}
	app, err := s.find(ctx, r, rbac.Get)
	// The controller would never answer for one that it must leave alone.
	if err == nil && query.Refresh != nil && !application.Suspended(app) {
		app, err = s.refresh(ctx, app, query.GetRefresh() == "hard")
	}
	if err != nil {
		return nil, err
	}
	return s.withHealth(ctx, app), nil
}

// refresh returns once the controller has compared the Application anew (API-26).
func (s *Service) refresh(ctx context.Context, app *v1alpha1.Application, hard bool) (*v1alpha1.Application, error) {
	asked, err := s.edit(ctx, app, func(app *v1alpha1.Application) error {
		kind := cmp.Or(app.Annotations[application.RefreshAnnotation], "normal")
		if hard {
			kind = "hard"
		}
		annotate(app, application.RefreshAnnotation, kind)
		return nil
	})
	if err != nil {
		return nil, err
	}
	done, err := s.backend.Apps.Await(ctx, app.Namespace, app.Name, func(now *v1alpha1.Application) bool {
		if now == nil {
			return true
		}
		_, waiting := now.Annotations[application.RefreshAnnotation]
		behind, _ := live.Newer(asked.ResourceVersion, now.ResourceVersion)
		return !behind && (!waiting || application.Suspended(now))
	})
	if err != nil {
		return nil, err
	}
	if done == nil {
		return nil, notFound(app.Name)
	}
	// It may have moved to another project meanwhile.
	return done, access.Require(ctx, rbac.Applications, rbac.Get, s.object(done))
}

// withHealth adds each object's health, which status leaves out to save writes. With no controller it adds nothing.
func (s *Service) withHealth(ctx context.Context, app *v1alpha1.Application) *v1alpha1pb.Application {
	reply := message(app)
	if app.Status.ResourceHealthSource != "appTree" || len(app.Status.Resources) == 0 {
		return reply
	}
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	request := &controllerv1.GetTreeRequest{Application: controllers.Ref(app), Detail: controllerv1.Detail_DETAIL_HEALTH}
	if app.Operation != nil {
		// A sync writes its progress in the middle of a pass, which may go on for long.
		request.Application.ResourceVersion = ""
	}
	var response *controllerv1.GetTreeResponse
	_ = s.controller.Try(ctx, app, func(controller controllerv1.ControllerServiceClient) (err error) {
		response, err = controller.GetTree(ctx, request)
		return err
	})
	health := map[resource.Key]*v1alpha1pb.HealthStatus{}
	for _, node := range response.GetTree().GetNodes() {
		health[tree.Key(node.GetResourceRef())] = node.GetHealth()
	}
	for _, r := range reply.GetStatus().GetResources() {
		r.Health = health[resource.Key{Group: r.GetGroup(), Kind: r.GetKind(), Namespace: r.GetNamespace(), Name: r.GetName()}]
	}
	return reply
}
