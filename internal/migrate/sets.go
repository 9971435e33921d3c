package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/generate"
	"github.com/kedge-cd/kedge/internal/generate/inputs"
	"github.com/kedge-cd/kedge/internal/generate/update"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source/fetch"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// localRepo answers the two calls that generators make of a repo server.
type localRepo struct {
	repov1.RepoServiceClient
	sources *fetch.Fetcher
}

func (l localRepo) Resolve(ctx context.Context, req *repov1.ResolveRequest, _ ...grpc.CallOption) (*repov1.ResolveResponse, error) {
	resolutions, err := l.sources.Resolve(ctx, req.GetRepository(), req.GetTargets())
	return &repov1.ResolveResponse{Resolutions: resolutions}, err
}

func (l localRepo) Find(ctx context.Context, req *repov1.FindRequest, _ ...grpc.CallOption) (*repov1.FindResponse, error) {
	return l.sources.Find(ctx, req)
}

func (r *renderer) generate(ctx context.Context, set *v1alpha1.ApplicationSet) (*generate.Result, error) {
	// A plugin's address means something else on this machine, and would be sent the plugin's token.
	plugin := false
	for i := range set.Spec.Generators {
		generate.Walk(&set.Spec.Generators[i], func(g *v1alpha1.ApplicationSetGenerator) { plugin = plugin || g.Plugin != nil })
	}
	if plugin {
		return nil, errors.New("its plugin is called only from the cluster")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errSlow)
	defer cancel()
	scope := inputs.NewScope(r.settings, r.settings.Params())
	scope.Project = func(name string) *v1alpha1.AppProject {
		if rules := r.projects[name]; rules != nil {
			return rules.Project
		}
		return nil
	}
	return inputs.NewReader(r.inputs).Generate(ctx, set, scope, nil)
}

// judgeSet says what the set controller's first pass would write.
func (c *checker) judgeSet(set *v1alpha1.ApplicationSet, result *generate.Result, err error) {
	subject, policy := c.setSubject(set), update.ReadPolicy(c.settings.Params())
	differ, differErr := policy.Differ(set)
	if _, inTemplate := errors.AsType[generate.TemplateError](err); inTemplate || differErr != nil {
		c.note(Unsupported, subject, "Kedge cannot follow it, and would leave its Applications as they are: %v", cmp.Or(differErr, err))
		return
	} else if err != nil {
		c.note(Unknown, subject, "its generators were not run: %v", err)
		return
	}
	stored := map[string]*v1alpha1.Application{}
	for _, app := range c.apps {
		if app.Namespace == set.Namespace {
			stored[app.Name] = app
		}
	}
	var (
		diff                      strings.Builder
		creates, updates, deletes int
		allowed, generated        = policy.Permissions(set), map[string]bool{}
	)
	for _, app := range result.Applications {
		if generated[app.Name] {
			continue
		}
		generated[app.Name] = true
		allowed.Delete = allowed.Delete && app.BadName == nil
		have, fault := stored[app.Name], c.validate(app)
		var patch object
		if fault == nil && have != nil && have.DeletionTimestamp == nil && (allowed.Update || application.SetOf(have) != set.Name) {
			patch, fault = differ.Patch(have, update.Wanted(set, app.Application, isRolling(set)))
		}
		switch {
		case fault != nil && have != nil:
			c.note(Unsupported, subject, "its Application %s would stay, and no longer follow it: %v", app.Name, fault)
		case fault != nil:
			// Argo CD has not made it either.
		case have == nil:
			creates++
			fmt.Fprintf(&diff, "%s would be created, from %s\n", app.Name, app.Origin)
		case len(withoutOwnMarks(patch)) > 0:
			updates++
			// What was decoded from JSON always encodes.
			text, _ := yaml.Marshal(patch)
			fmt.Fprintf(&diff, "%s would be patched:\n%s", app.Name, indent(string(text), "  "))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		if app := stored[name]; allowed.Delete && !generated[name] && application.SetOf(app) == set.Name && app.DeletionTimestamp == nil {
			deletes++
			fmt.Fprintf(&diff, "%s would be deleted\n", name)
		}
	}
	if diff.Len() > 0 {
		c.note(Syncs, subject, "it would create %d, update %d and delete %d Applications", creates, updates, deletes)
		c.attach(diff.String())
	}
}

func (c *checker) validate(app *generate.Application) error {
	if err := cmp.Or(app.BadName, app.Duplicate); err != nil {
		return err
	}
	if c.projects[app.Spec.Project] == nil {
		return fmt.Errorf("the project %s does not exist", app.Spec.Project)
	}
	_, err := c.clusters.Lookup(app.Spec.Destination)
	return err
}

// withoutOwnMarks drops from a patch the annotations that are Kedge's bookkeeping.
func withoutOwnMarks(patch object) object {
	metadata, _ := patch["metadata"].(object)
	annotations, _ := metadata["annotations"].(object)
	maps.DeleteFunc(annotations, func(key string, _ any) bool { return strings.HasPrefix(key, "kedge.dev/") })
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	if len(metadata) == 0 {
		delete(patch, "metadata")
	}
	return patch
}
