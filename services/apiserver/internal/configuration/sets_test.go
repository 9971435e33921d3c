package configuration_test

import (
	"fmt"

	"google.golang.org/grpc/codes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/sandbox/api"
	"github.com/kedge-cd/kedge/pkg/api/applicationsetpb"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const listGenerator = "{list: {elements: [{env: eu}, {env: us}]}}"

func newSet(metadata, project, generator string) *applicationsetpb.ApplicationSetCreateRequest {
	return parse[applicationsetpb.ApplicationSetCreateRequest](fmt.Sprintf(`applicationset: {metadata: {%s}, spec: {generators: [%s], template: {
  metadata: {name: "web-{{env}}"}, spec: {project: %q, destination: {name: in-cluster}, source: {repoURL: r, helm: {valuesObject: {unset: null}}}}}}}`,
		metadata, generator, project))
}

func upsert(req *applicationsetpb.ApplicationSetCreateRequest) *applicationsetpb.ApplicationSetCreateRequest {
	req.Upsert = true
	return req
}

func testSets(w *world) {
	w.project("shop", "{}")
	w.project("bank", "{}")
	sets, web := applicationsetpb.NewApplicationSetServiceClient(w.admin), &applicationsetpb.ApplicationSetGetQuery{Name: "web"}
	team := applicationsetpb.NewApplicationSetServiceClient(w.user("team", "applicationsets, *, shop/*"))
	stranger := applicationsetpb.NewApplicationSetServiceClient(w.user("stranger"))
	w.refused(failure(team.Get(w.ctx, web)), codes.NotFound, "web")
	w.denied(failure(stranger.Get(w.ctx, web)))

	first := must(team.Create(w.ctx, newSet("name: web, labels: {a: b}", "shop", listGenerator)))
	w.equal(must(team.Create(w.ctx, newSet("name: web", "shop", listGenerator))), first)
	w.equal(must(team.Get(w.ctx, web)), first)
	w.denied(failure(stranger.Get(w.ctx, web)))
	changed := newSet("name: web, labels: {c: d}", "shop", "{clusters: {}}")
	w.refused(failure(team.Create(w.ctx, changed)), codes.InvalidArgument, "upsert")
	w.equal(must(team.Create(w.ctx, upsert(changed))).GetMetadata().GetLabels(), texts{"a": "b", "c": "d"})
	w.equal(w.stored(v1alpha1.ApplicationSetResource, "web", "spec", "generators").([]any)[0].(map[string]any)["list"], nil)

	must(sets.Create(w.ctx, newSet("name: vault", "bank", listGenerator)))
	w.denied(failure(team.Create(w.ctx, upsert(newSet("name: vault", "shop", listGenerator)))))
	w.denied(failure(team.Create(w.ctx, upsert(newSet("name: web", "bank", listGenerator)))))
	w.denied(failure(team.Create(w.ctx, newSet("name: new", "shop", "{list: {elements: [], template: {spec: {project: bank}}}}"))))
	w.denied(failure(team.Delete(w.ctx, &applicationsetpb.ApplicationSetDeleteRequest{Name: "vault"})))
	w.refused(failure(sets.Create(w.ctx, newSet("name: new", "{{env}}", listGenerator))), codes.InvalidArgument, "templated")
	w.refused(failure(sets.Create(w.ctx, newSet("name: new", "absent", listGenerator))), codes.InvalidArgument, "does not exist")
	w.refused(failure(sets.Create(w.ctx, newSet("name: new", "shop", "{lists: {}}"))), codes.InvalidArgument, "generators[0]")
	w.refused(failure(sets.Create(w.ctx, newSet("name: new, namespace: default", "shop", listGenerator))), codes.PermissionDenied, "namespace")

	for _, query := range []*applicationsetpb.ApplicationSetListQuery{{Projects: []string{"bank"}}, {Selector: "a=b"}} {
		w.equal(len(must(sets.List(w.ctx, query)).GetItems()), 1)
	}
	w.equal(len(must(team.List(w.ctx, &applicationsetpb.ApplicationSetListQuery{})).GetItems()), 1)
	w.equal(len(must(team.ListResourceEvents(w.ctx, web)).GetItems()), 2)

	must(w.cluster.Dynamic.Resource(v1alpha1.ApplicationSetResource).Namespace(w.Namespace).Patch(w.ctx, "web", types.MergePatchType,
		[]byte(`{"status": {"resources": [{"name": "web-eu", "health": {"status": "Degraded"}}]}}`), metav1.PatchOptions{}, "status"))
	api.Eventually(w.T, "the tree shows the Application", func() bool {
		nodes := must(team.ResourceTree(w.ctx, &applicationsetpb.ApplicationSetTreeQuery{Name: "web"})).GetNodes()
		return len(nodes) == 1 && nodes[0].GetHealth().GetStatus() == "Degraded" && nodes[0].GetParentRefs()[0].GetName() == "web"
	})
	must(team.Delete(w.ctx, &applicationsetpb.ApplicationSetDeleteRequest{Name: "web"}))
	w.refused(failure(team.Get(w.ctx, web)), codes.NotFound, "web")
}

func testSetHosts(w *world) {
	w.project("shop", "{}")
	team := applicationsetpb.NewApplicationSetServiceClient(w.user("team", "applicationsets, *, shop/*"))
	pulls := func(key string) string {
		return fmt.Sprintf("{pullRequest: {github: {owner: org, repo: app, %q: %q, tokenRef: {secretName: argocd-secret, key: server.secretkey}}}}", key, w.git.URL())
	}
	nested := func(generator string) string {
		return fmt.Sprintf("{matrix: {generators: [%s, {matrix: {generators: [%[1]s, %s]}}]}}", listGenerator, generator)
	}
	for _, generator := range []string{pulls("api"), nested(pulls("API")), nested(pulls("{{key}}"))} {
		set := newSet("name: web", "shop", generator)
		w.refused(failure(team.Create(w.ctx, set)), codes.PermissionDenied, "allowed.scm.providers")
		w.denied(failure(team.Generate(w.ctx, &applicationsetpb.ApplicationSetGenerateRequest{ApplicationSet: set.GetApplicationset()})))
	}
	must(team.Create(w.ctx, newSet("name: list", "shop", "{list: {elements: [{pullRequest: {api: a, secretName: b}}]}}")))
	must(applicationsetpb.NewApplicationSetServiceClient(w.admin).Create(w.ctx, newSet("name: admins", "shop", pulls("api"))))
	w.Set(w.T, "argocd-cmd-params-cm", "applicationsetcontroller.allowed.scm.providers", w.git.URL())
	api.Eventually(w.T, "a listed host is for anyone", func() bool { return failure(team.Create(w.ctx, newSet("name: web", "shop", pulls("api")))) == nil })
}

func testSetWatch(w *world) {
	w.project("shop", "{}")
	w.project("bank", "{}")
	sets := applicationsetpb.NewApplicationSetServiceClient(w.admin)
	team := applicationsetpb.NewApplicationSetServiceClient(w.user("team", "applicationsets, get, shop/*"))
	must(sets.Create(w.ctx, newSet("name: old", "shop", listGenerator)))
	version := must(sets.Get(w.ctx, &applicationsetpb.ApplicationSetGetQuery{Name: "old"})).GetMetadata().GetResourceVersion()
	must(sets.Create(w.ctx, newSet("name: web", "shop", listGenerator)))
	named := must(team.Watch(w.ctx, &applicationsetpb.ApplicationSetWatchQuery{Name: "old"}))
	w.equal(must(named.Recv()).GetApplicationSet().GetMetadata().GetName(), "old")

	stream := must(team.Watch(w.ctx, &applicationsetpb.ApplicationSetWatchQuery{ResourceVersion: version}))
	next := func(want string) {
		w.Helper()
		event := must(stream.Recv())
		set := event.GetApplicationSet()
		w.equal(event.GetType()+" "+set.GetSpec().GetTemplate().GetSpec().GetProject()+"/"+set.GetMetadata().GetName(), want)
	}
	next("ADDED shop/web")
	must(sets.Create(w.ctx, newSet("name: vault", "bank", listGenerator)))
	must(sets.Create(w.ctx, upsert(newSet("name: web, labels: {a: b}", "shop", listGenerator))))
	next("MODIFIED shop/web")
	must(sets.Create(w.ctx, upsert(newSet("name: web", "bank", listGenerator))))
	next("DELETED shop/web")
}

func testPreviews(w *world) {
	w.project("shop", "{sourceRepos: ['*']}")
	repo := must(w.git.Create("org/app"))
	must(repo.Write(texts{"envs/eu.yaml": "env: eu"}))
	sets, files := applicationsetpb.NewApplicationSetServiceClient(w.admin), fmt.Sprintf("{git: {repoURL: %q, revision: HEAD, files: [{path: 'envs/*.yaml'}]}}", repo.URL())
	generate := func(generator string) (names []string, _ error) {
		reply, err := sets.Generate(w.ctx, &applicationsetpb.ApplicationSetGenerateRequest{ApplicationSet: newSet("name: web", "shop", generator).GetApplicationset()})
		for _, app := range reply.GetApplications() {
			names = append(names, app.GetMetadata().GetName())
		}
		return names, err
	}
	w.equal(must(generate(files)), []string{"web-eu"})
	must(repo.Write(texts{"envs/us.yaml": "env: us"}))
	w.equal(must(generate(files)), []string{"web-eu", "web-us"})
	w.refused(failure(generate("{matrix: {generators: [{clusters: {}}]}}")), codes.FailedPrecondition, "generators[0].matrix")
	// A preview must not send any Secret of the namespace to a host that the caller names.
	w.refused(failure(generate(fmt.Sprintf("{pullRequest: {github: {owner: org, repo: app, api: %q, tokenRef: {secretName: argocd-secret, key: server.secretkey}}}}", w.git.URL()))),
		codes.FailedPrecondition, "scm-creds")

	dry := newSet("name: web", "shop", listGenerator)
	dry.DryRun = true
	w.equal(len(must(sets.Create(w.ctx, dry)).GetStatus().GetResources()), 2)
	w.equal(len(must(sets.List(w.ctx, &applicationsetpb.ApplicationSetListQuery{})).GetItems()), 0)
}

func testSetEdits(w *world) {
	w.project("shop", "{}")
	w.project("bank", "{}")
	team := kedgepb.NewApplicationSetServiceClient(w.user("team", "applicationsets, *, shop/*"))
	maker := kedgepb.NewApplicationSetServiceClient(w.user("maker", "applicationsets, create, shop/*", "applicationsets, get, shop/*"))
	read := must(applicationsetpb.NewApplicationSetServiceClient(w.admin).Create(w.ctx, newSet("name: web, labels: {a: b}", "shop", listGenerator)))
	update := func(client kedgepb.ApplicationSetServiceClient, original *v1alpha1pb.ApplicationSet, metadata, project string) error {
		edited := newSet(metadata, project, listGenerator).GetApplicationset()
		return failure(client.UpdateSet(w.ctx, &kedgepb.UpdateSetRequest{Name: "web", Original: original, Applicationset: edited}))
	}
	w.denied(update(maker, read, "name: web", "shop"))
	w.denied(update(team, read, "name: web", "bank"))
	w.refused(update(team, read, "name: other", "shop"), codes.InvalidArgument, "name")
	must(0, update(team, read, "name: web, labels: {c: d}", "shop"))
	w.refused(update(team, read, "name: web", "shop"), codes.Aborted, "meanwhile")
	w.equal(w.stored(v1alpha1.ApplicationSetResource, "web", "metadata", "labels"), map[string]any{"c": "d"})

	approval := &kedgepb.ApproveDeletionRequest{Name: "web", List: "5f0c"}
	w.denied(failure(maker.ApproveDeletion(w.ctx, approval)))
	w.refused(failure(team.ApproveDeletion(w.ctx, approval)), codes.FailedPrecondition, "does not wait")
}
