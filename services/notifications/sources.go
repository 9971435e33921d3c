package notifications

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/notify"
	"github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func (c *controller) projectOf(v *view, name string) *live.Item {
	return v.projects[c.config.Namespace+"/"+name]
}

func (c *controller) sceneOf(v *view, state *notify.Subject) notify.Scene {
	scene := notify.Scene{Subject: state, Sources: repoServer{c, v}}
	if p := c.projectOf(v, state.Project()); p != nil {
		scene.AppProject = p.Raw
	}
	return scene
}

// repoServer asks about sources, if the Application's project permits them.
type repoServer struct {
	*controller
	seen *view
}

func (r repoServer) request(app *v1alpha1.Application, sources []v1alpha1.ApplicationSource) (*repov1.RenderRequest, error) {
	own := r.projectOf(r.seen, application.Project(app))
	if own == nil {
		return nil, fmt.Errorf("the project %s does not exist", application.Project(app))
	}
	var all []*v1alpha1.AppProject
	for _, key := range slices.Sorted(maps.Keys(r.seen.projects)) {
		all = append(all, decodeItem[v1alpha1.AppProject](r.seen.projects[key]))
	}
	snapshot := r.settings.Current()
	scoped := decodeItem[v1alpha1.AppProject](own)
	scoped.Spec.SourceRepos = append(scoped.Spec.SourceRepos, snapshot.ProjectRepositories(scoped.Name)...)
	rules, err := project.Resolve(scoped, all, snapshot.Values())
	if err != nil {
		return nil, err
	}
	if err := rules.CheckAppNamespace(app.Namespace, r.config.Namespace); err != nil {
		return nil, err
	}
	return application.RenderRequest(app, sources, r.config.Namespace, rules, snapshot)
}

func (r repoServer) failure(err error) error {
	return errors.New(redact.Text(status.Convert(err).Message(), r.settings.Current().SecretValues()...))
}

func (r repoServer) Commit(ctx context.Context, app *v1alpha1.Application, of v1alpha1.ApplicationSource, revision string) (notify.Commit, error) {
	request, err := r.request(app, []v1alpha1.ApplicationSource{of})
	if err != nil {
		return notify.Commit{}, err
	}
	source := request.GetSources()[0]
	source.Revision, source.SignaturePolicy = revision, nil
	commit, err := r.browse.DescribeCommit(ctx, &repov1.DescribeCommitRequest{Source: source})
	if err != nil {
		return notify.Commit{}, r.failure(err)
	}
	return notify.Commit{Message: commit.GetMessage(), Author: commit.GetAuthor(), Date: time.Unix(commit.GetDate(), 0).UTC(), Tags: commit.GetTags()}, nil
}

func (r repoServer) Details(ctx context.Context, app *v1alpha1.Application) (notify.Details, error) {
	sources := application.SpecSources(app).List
	request, err := r.request(app, sources)
	if err != nil {
		return notify.Details{}, err
	}
	found, err := r.browse.DescribeSource(ctx, &repov1.DescribeSourceRequest{Request: request})
	if err != nil {
		return notify.Details{}, r.failure(err)
	}
	details := notify.Details{Type: found.GetType()}
	switch found.GetType() {
	case "Directory":
		details.Directory = &struct{}{}
	case "Kustomize":
		details.Kustomize = &notify.KustomizeDetails{Images: found.GetImages()}
	case "Helm":
		helm := &notify.HelmDetails{HelmAppSpec: notify.HelmAppSpec{Name: sources[0].Chart, Values: found.GetValues(), ValueFiles: found.GetValueFiles()}}
		for _, name := range slices.Sorted(maps.Keys(found.GetParameters())) {
			helm.Parameters = append(helm.Parameters, v1alpha1.HelmParameter{Name: name, Value: found.GetParameters()[name]})
		}
		if own := sources[0].Helm; own != nil {
			helm.HelmParameterOverrides, helm.FileParameters = own.Parameters, own.FileParameters
		}
		details.Helm = helm
	}
	return details, nil
}
