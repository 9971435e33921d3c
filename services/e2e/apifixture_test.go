package e2e

import (
	"bytes"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/kedge-cd/kedge/internal/sandbox/api"
	"github.com/kedge-cd/kedge/internal/sandbox/port"
	"github.com/kedge-cd/kedge/pkg/api/convert"
)

// marker begins every planted credential. Its length is a multiple of three, so that its base64 begins theirs too.
const marker = "PLANTED-MARK"

func leaks(text string) bool {
	return strings.Contains(text, marker) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(marker)))
}

const apiSecret = `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: ` + marker + `-VALUE}}`

const apiDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 0
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}]}
`

// apiObjects has one of each thing that the API serves. All that other projects must not learn of is called "hidden".
const apiObjects = `
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: hidden, namespace: "@CONTROL@"}
spec:
  sourceRepos: ["@GIT@/*"]
  destinations: [{server: "*", namespace: "@NS@"}]
  roles: [{name: ci}]
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: other, namespace: "@CONTROL@"}
spec: {sourceRepos: ["@GIT@/*"], destinations: [{server: "*", namespace: "@NS@"}]}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: hidden, namespace: "@CONTROL@"}
spec:
  generators: [{list: {elements: []}}]
  template:
    metadata: {name: hidden-child}
    spec: {project: hidden, source: {repoURL: "REPO", path: web}, destination: {name: in-cluster}}
---
apiVersion: v1
kind: Secret
metadata: {name: repo, namespace: "@CONTROL@", labels: {argocd.argoproj.io/secret-type: repository}}
stringData: {url: "REPO", project: hidden, username: bot, password: ` + marker + `-repo}
---
apiVersion: v1
kind: Secret
metadata: {name: creds, namespace: "@CONTROL@", labels: {argocd.argoproj.io/secret-type: repo-creds}}
stringData: {url: "@GIT@/hidden", username: bot, password: ` + marker + `-creds, sshPrivateKey: ` + marker + `-ssh}
---
apiVersion: v1
kind: Secret
metadata: {name: cluster, namespace: "@CONTROL@", labels: {argocd.argoproj.io/secret-type: cluster}}
stringData: {name: hidden, server: "CLOSED/hidden", project: hidden, config: '{"bearerToken": "` + marker + `-cluster"}'}
---
apiVersion: v1
kind: Secret
metadata: {name: sso, namespace: "@CONTROL@", labels: {app.kubernetes.io/part-of: argocd}}
stringData: {clientSecret: ` + marker + `-sso}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-notifications-cm, namespace: "@CONTROL@"}
data: {service.slack: "token: ` + marker + `-slack"}
`

// apiWorld is an installation with apiObjects, and a synced Application of each project.
type apiWorld struct {
	*Env
	// repo and closed are the only addresses that requests name. Nothing listens at closed.
	repo, closed, revision string
}

func newAPIWorld(t *testing.T) *apiWorld {
	reserved, err := port.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(reserved.Release)
	w := &apiWorld{closed: "https://" + reserved.Address()}
	w.Env = New(t, Options{Settings: map[string]string{
		"accounts.hidden": "apiKey", "url": w.closed,
		"oidc.config": "{name: SSO, issuer: '" + w.closed + "', clientID: kedge, clientSecret: '$sso:clientSecret'}",
	}})
	repo := w.Repo("hidden", Files{"web/web.yaml": apiDeployment, "web/secret.yaml": apiSecret, "other/a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`})
	w.repo = repo.URL()
	w.Apply(strings.NewReplacer("REPO", w.repo, "CLOSED", w.closed).Replace(apiObjects))
	w.CreateApp("hidden", repo, "web", `{spec: {project: hidden}, operation: {sync: {}}}`)
	w.CreateApp("theirs", w.Repo("theirs", Files{"a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`}), ".", `spec: {project: other}`)
	w.Expect(`apps: {hidden: Synced/Healthy, theirs: OutOfSync}`)
	// A diff has the old value and the new.
	w.revision = w.Commit(repo, Files{"web/secret.yaml": strings.Replace(apiSecret, "VALUE", "CHANGED", 1)})
	w.Expect(`apps: {hidden: OutOfSync}`)
	return w
}

// request makes a valid request of any RPC, about the objects of this name. It fills fields by their names, so a new
// RPC is covered without a word here.
func (w *apiWorld) request(method protoreflect.MethodDescriptor, name string) proto.Message {
	spec := `{"project": "hidden", "source": {"repoURL": "REPO", "path": "web"}, "destination": {"name": "in-cluster", "namespace": "@NS@"}}`
	set := `{"metadata": {"name": "NAME"}, "spec": {"generators": [{"list": {"elements": [{}]}}], "template": {"metadata": {"name": "child"}, "spec": ` + spec + `}}}`
	fields := map[string]string{
		"name": `"NAME"`, "appName": `"NAME"`, "applicationName": `"NAME"`, "application": `{"metadata": {"name": "NAME"}, "spec": ` + spec + `}`,
		"spec": spec, "applicationset": set, "applicationSet": set, "query": `{"name": "NAME", "checksum": "0"}`,
		"revision": `"` + w.revision + `"`, "patch": `"{}"`, "patchType": `"merge"`, "id": `0`,
		"kind": `"Secret"`, "version": `"v1"`, "namespace": `"@NS@"`, "resourceName": `"login"`, "resourceUID": `""`, "action": `"get"`,
		"source": `{"repoURL": "REPO", "path": "web", "targetRevision": "main"}`, "appProject": `"hidden"`, "repo": `"REPO"`, "url": `"@GIT@/NAME"`,
		"creds":   `{"url": "@GIT@/NAME", "username": "bot", "password": "` + marker + `-sent"}`,
		"cluster": `{"server": "CLOSED/NAME", "name": "NAME", "project": "hidden", "config": {"bearerToken": "` + marker + `-sent"}}`,
		"keyID":   `"0123456789ABCDEF"`, "publickey": `{"keyData": "none"}`, "certificates": `{"items": [{"serverName": "NAME", "certType": "https"}]}`,
		"hostNamePattern": `"NAME"`, "role": `"ci"`, "iat": `1`, "resource": `"applications"`, "subresource": `"other/theirs"`, "object": `"other/theirs"`,
		"password": `"` + marker + `-sent"`, "newPassword": `"` + marker + `-new"`, "currentPassword": `"` + marker + `-sent"`, "username": `"nobody"`,
	}
	switch input := method.Input().Name(); input {
	case "ApplicationQuery", "GetGraphRequest":
		if method.Name() != "Get" {
			clear(fields)
		}
	case "ResourcesQuery", "ApplicationResourceEventsQuery", "ListAppLinksRequest":
		delete(fields, "resourceName")
		delete(fields, "namespace")
		if input == "ResourcesQuery" {
			delete(fields, "name")
		}
	case "ApplicationPodLogsQuery", "ResourceActionRunRequest", "ResourceActionRunRequestV2":
		fields["group"], fields["kind"], fields["resourceName"], fields["action"] = `"apps"`, `"Deployment"`, `"web"`, `"restart"`
	case "ApplicationResourcePatchRequest":
		fields["patchType"], fields["patch"] = `"application/merge-patch+json"`, `"{\"data\": 1}"`
	case "ProjectCreateRequest", "ProjectUpdateRequest":
		fields["project"] = `{"metadata": {"name": "NAME"}, "spec": {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}], "roles": [{"name": "ci"}]}}`
	case "ProjectTokenCreateRequest", "ProjectTokenDeleteRequest", "CreateTokenRequest", "DeleteTokenRequest":
		fields["project"], fields["id"] = `"NAME"`, `"key"`
	case "RepoCreateRequest", "RepoUpdateRequest":
		fields["repo"] = `{"repo": "REPO", "project": "hidden", "username": "bot", "password": "` + marker + `-sent"}`
	case "UpdateConnectionRequest", "TestConnectionRequest":
		fields["repository"] = `{"repo": "REPO", "project": "hidden", "username": "bot", "password": "` + marker + `-sent"}`
	case "RepoAccessQuery", "GetConnectionRequest":
		fields["project"] = `"hidden"`
	case "ClusterQuery", "ClusterUpdateRequest":
		delete(fields, "name")
		fields["id"] = `{"value": "CLOSED/NAME"}`
	case "RepoCredsQuery":
		clear(fields)
	}
	if strings.HasPrefix(string(method.Name()), "List") && (method.Input().Name() == "RepoQuery" || method.Input().Name() == "ClusterQuery") &&
		strings.HasSuffix(string(method.Output().Name()), "List") || method.Name() == "List" {
		clear(fields)
	}
	request, expand := api.NewMessage(method.Input()), strings.NewReplacer("NAME", name, "CLOSED", w.closed, "REPO", strings.Replace(w.repo, "hidden", name, 1))
	for i := range method.Input().Fields().Len() {
		if f := method.Input().Fields().Get(i); fields[string(f.Name())] != "" {
			w.Must(convert.UnmarshalField([]byte(w.Expand(expand.Replace(fields[string(f.Name())]))), request, f))
		}
	}
	return request
}

// publicKey makes an armored OpenPGP key, and gives its id.
func publicKey(e *Env) (key, id string) {
	entity, err := openpgp.NewEntity("Test", "", "test@kedge.invalid", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	e.Must(err)
	var text bytes.Buffer
	writer, err := armor.Encode(&text, openpgp.PublicKeyType, nil)
	e.Must(err)
	e.Must(entity.Serialize(writer))
	e.Must(writer.Close())
	return text.String(), entity.PrimaryKey.KeyIdString()
}
