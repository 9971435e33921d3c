package configuration_test

import (
	"fmt"

	"google.golang.org/grpc/codes"

	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
)

func testConnections(w *world) {
	url := w.private()
	admin := kedgepb.NewConnectionServiceClient(w.admin)
	member := kedgepb.NewConnectionServiceClient(w.user("member", "repositories, *, shop/*"))
	request := func(values, more string) string {
		return fmt.Sprintf("{repository: {repo: %q, project: shop, %s}, %s}", url, values, more)
	}
	update := func(client kedgepb.ConnectionServiceClient, values, fields string) error {
		return failure(client.UpdateConnection(w.ctx, parse[kedgepb.UpdateConnectionRequest](request(values, "updatedFields: ["+fields+"]"))))
	}
	try := func(values, more string) error {
		return failure(member.TestConnection(w.ctx, parse[kedgepb.TestConnectionRequest](request(values, more))))
	}

	w.refused(try("username: ci, password: wrong", ""), codes.FailedPrecondition, "connectivity")
	must(0, try("username: ci, password: "+password, ""))
	w.refused(update(admin, "name: app", "name"), codes.NotFound, "not found")

	w.declare("own", "repository", texts{"url": url, "project": "shop", "username": "ci", "password": password, "enableLfs": "true", "unknown": "kept"})
	must(0, update(member, "name: app, depth: 3", "name, enableLfs"))
	_, data := w.onlySecret("repository")
	w.equal(data, texts{"url": url, "project": "shop", "username": "ci", "password": password, "name": "app", "unknown": "kept"})
	got := must(member.GetConnection(w.ctx, &kedgepb.GetConnectionRequest{Repo: url, Project: "shop"}))
	w.equal(got, parse[kedgepb.GetConnectionResponse](request("name: app, type: git, proxy: ''", "hidden: [username, password]")))
	must(0, try("", "stored: true"))
	w.refused(try("password: wrong", "stored: true, updatedFields: [password]"), codes.FailedPrecondition, "connectivity")

	for _, field := range []string{"repo", "project", "inheritedCreds", "nothing"} {
		w.refused(update(admin, "", field), codes.InvalidArgument, field)
	}
	w.refused(update(admin, "type: svn", "type"), codes.InvalidArgument, "svn")

	// A member never saw the stored password, so may not have it pass a proxy of their choice.
	proxy := fmt.Sprintf("proxy: %q", url)
	w.refused(update(member, proxy, "proxy"), codes.PermissionDenied, "stored credentials")
	w.refused(try(proxy, "stored: true, updatedFields: [proxy]"), codes.PermissionDenied, "stored credentials")
	must(0, update(member, proxy+", username: me, password: mine", "proxy, username, password"))

	w.declare("shared", "repo-creds", texts{"url": url, "username": "ci", "password": password, "azureServicePrincipalClientId": "old"})
	template := func(values, fields string) *kedgepb.UpdateConnectionRequest {
		return parse[kedgepb.UpdateConnectionRequest](fmt.Sprintf("{template: true, repository: {repo: %q, %s}, updatedFields: [%s]}", url, values, fields))
	}
	w.denied(failure(member.UpdateConnection(w.ctx, template("username: other", "username"))))
	w.refused(failure(admin.UpdateConnection(w.ctx, template("insecure: true", "insecure"))), codes.InvalidArgument, "insecure")
	must(admin.UpdateConnection(w.ctx, template("username: other, azureServicePrincipalClientId: new", "username, azureServicePrincipalClientId")))
	_, data = w.onlySecret("repo-creds")
	w.equal(data, texts{"url": url, "username": "other", "password": password, "azureServicePrincipalClientID": "new"})
	got = must(admin.GetConnection(w.ctx, &kedgepb.GetConnectionRequest{Repo: url, Template: true}))
	w.equal([]any{got.GetRepository().GetUsername(), got.GetHidden()}, []any{"other", []string{"password"}})
}
