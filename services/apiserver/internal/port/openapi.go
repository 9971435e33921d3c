package port

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/services/apiserver/internal/access"
	"github.com/kedge-cd/kedge/services/apiserver/internal/version"
)

type object = map[string]any

type operation struct {
	ID          string   `json:"operationId"`
	Tags        []string `json:"tags"`
	Description string   `json:"description"`
	Parameters  []object `json:"parameters,omitempty"`
	Responses   object   `json:"responses"`
}

var pathVariable = regexp.MustCompile(`\{([^}=]+)[^}]*\}`)

// operations describes the routes that are served, by path and then verb, so the document cannot go stale.
func (p *Port) operations(definitions convert.Definitions) map[string]map[string]operation {
	paths, uses := map[string]map[string]operation{}, map[*method]int{}
	for _, r := range p.routes {
		service := string(r.method.Parent().Name())
		op := operation{ID: service + "_" + string(r.method.Name()), Tags: []string{service}, Description: describe(access.Table[r.method.info.FullMethod])}
		if uses[r.method]++; uses[r.method] > 1 {
			op.ID += fmt.Sprint(uses[r.method])
		}
		op.Parameters = r.describeParameters(definitions)
		reply := object{"description": "Success.", "schema": definitions.Message(r.method.Output())}
		if r.method.IsStreamingServer() {
			reply = object{"description": "A stream, with one such object on each line.", "schema": object{
				"type": "object", "properties": object{"result": reply["schema"], "error": object{"$ref": "#/definitions/runtimeStreamError"}},
			}}
		}
		op.Responses = object{"200": reply, "default": object{"description": "Failure.", "schema": object{"$ref": "#/definitions/runtimeError"}}}
		path := pathVariable.ReplaceAllString(r.path, "{$1}")
		if paths[path] == nil {
			paths[path] = map[string]operation{}
		}
		paths[path][strings.ToLower(r.verb)] = op
	}
	return paths
}

func describe(rule access.Rule) string {
	switch {
	case rule.Level == access.Public:
		return "Needs no token."
	case rule.Level == access.Unbuilt:
		return "Answers Unimplemented."
	case rule.Resource == "":
		return "Needs a token."
	case rule.Level == access.SignedIn:
		return fmt.Sprintf("Needs the permission %s, %s, except for the caller's own.", rule.Resource, rule.Action)
	}
	return fmt.Sprintf("Needs the permission %s, %s.", rule.Resource, rule.Action)
}

func (r *route) describeParameters(definitions convert.Definitions) (parameters []object) {
	var inPath []string
	for _, match := range pathVariable.FindAllStringSubmatch(r.path, -1) {
		inPath = append(inPath, match[1])
		parameters = append(parameters, object{"name": match[1], "in": "path", "required": true, "type": "string"})
	}
	body := object{"name": "body", "in": "body", "required": true}
	if r.body == "*" {
		body["schema"] = definitions.Message(r.method.Input())
		return append(parameters, body)
	}
	var add func(prefix string, message protoreflect.MessageDescriptor)
	add = func(prefix string, message protoreflect.MessageDescriptor) {
		for i := range message.Fields().Len() {
			f := message.Fields().Get(i)
			switch name := prefix + f.JSONName(); {
			case prefix+string(f.Name()) == r.body:
				body["schema"] = definitions.Field(f)
				parameters = append(parameters, body)
			case slices.Contains(inPath, prefix+string(f.Name())):
			case f.Message() == nil:
				parameter := object{"name": name, "in": "query"}
				if maps.Copy(parameter, definitions.Field(f)); f.IsList() {
					parameter["collectionFormat"] = "multi"
				}
				parameters = append(parameters, parameter)
			case f.Cardinality() != protoreflect.Repeated:
				add(name+".", f.Message())
			}
		}
	}
	add("", r.method.Input())
	return parameters
}

func (p *Port) serveOpenAPI(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = p.describe(w, p.Root())
}

// Describe writes the OpenAPI document of every RPC that has a permission, with no server. Their packages must be linked in.
func Describe(w io.Writer) error {
	p := &Port{gateway: runtime.NewServeMux()}
	for _, name := range slices.Sorted(maps.Keys(access.Table)) {
		// A row with no service, such as the terminal's, is no RPC.
		if !strings.Contains(name, ".") {
			continue
		}
		found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(strings.ReplaceAll(name[1:], "/", ".")))
		if err != nil {
			return fmt.Errorf("describe %s: %w", name, err)
		}
		d := found.(protoreflect.MethodDescriptor)
		p.addRoutes(&method{MethodDescriptor: d, info: grpc.StreamServerInfo{FullMethod: name}})
	}
	return p.describe(w, "")
}

func (p *Port) describe(w io.Writer, root string) error {
	text, number := object{"type": "string"}, object{"type": "integer"}
	definitions := convert.Definitions{
		"runtimeError":       {"type": "object", "properties": object{"error": text, "code": number, "message": text}},
		"runtimeStreamError": {"type": "object", "properties": object{"grpc_code": number, "http_code": number, "message": text, "http_status": text}},
	}
	return json.NewEncoder(w).Encode(object{
		"swagger": "2.0", "info": object{"title": "Kedge", "version": version.API}, "basePath": cmp.Or(root, "/"),
		"consumes": []string{"application/json"}, "produces": []string{"application/json"},
		"securityDefinitions": object{"bearer": object{"type": "apiKey", "in": "header", "name": "Authorization", "description": "Bearer TOKEN"}},
		"security":            []object{{"bearer": []string{}}},
		"paths":               p.operations(definitions), "definitions": definitions,
	})
}

// The page needs no script, so it works where there is no way out to a CDN.
var routesPage = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Kedge API</title>
<style>body{font:15px system-ui;margin:2em} td,th{padding:.3em .8em;text-align:left;vertical-align:top;border-top:1px solid #ccc}</style>
<h1>Kedge API</h1>
<p>The schemas are in <a href="swagger.json">the OpenAPI document</a>.
<table><tr><th>Route<th>Operation<th>Parameters<th>Access
{{range $path, $verbs := .}}{{range $verb, $op := $verbs}}<tr><td><code><span style="text-transform:uppercase">{{$verb}}</span> {{$path}}</code><td>{{$op.ID}}<td>{{range $op.Parameters}}{{.name}} {{end}}<td>{{$op.Description}}
{{end}}{{end}}</table></html>
`))

func (p *Port) serveRoutesPage(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = routesPage.Execute(w, p.operations(convert.Definitions{}))
}
