package notify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	giturls "github.com/chainguard-dev/git-urls"

	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// lookupLimit is less than a template's own limit, so that a message can go without its commit.
const lookupLimit = 5 * time.Second

// Scene is all that triggers and templates see.
type Scene struct {
	*Subject
	// AppProject is the project's JSON, or nil.
	AppProject []byte
	Sources    Sources
}

// Sources answers questions about an Application's sources.
type Sources interface {
	Commit(ctx context.Context, app *v1alpha1.Application, source v1alpha1.ApplicationSource, revision string) (Commit, error)
	Details(ctx context.Context, app *v1alpha1.Application) (Details, error)
}

// Commit is what repo.GetCommitMetadata returns.
type Commit struct {
	Message, Author string
	Date            time.Time
	Tags            []string
}

// Details is what repo.GetAppDetails returns.
type Details struct {
	Type      string
	Helm      *HelmDetails
	Kustomize *KustomizeDetails
	Directory *struct{}
}

// KustomizeDetails are the details of a kustomization.
type KustomizeDetails struct{ Images []string }

// HelmDetails are the details of a chart. Templates name its fields with HelmAppSpec or without.
type HelmDetails struct {
	HelmAppSpec
	HelmParameterOverrides []v1alpha1.HelmParameter
}

// HelmAppSpec is what a chart and its value files say.
type HelmAppSpec struct {
	Name, Values   string
	ValueFiles     []string
	Parameters     []v1alpha1.HelmParameter
	FileParameters []v1alpha1.HelmFileParameter
}

// GetParameterValueByName prefers the Application's own value to the chart's.
func (h HelmDetails) GetParameterValueByName(name string) string {
	for _, p := range slices.Concat(h.HelmParameterOverrides, h.Parameters) {
		if p.Name == name {
			return p.Value
		}
	}
	return ""
}

// GetFileParameterPathByName returns "" for an unknown name.
func (h HelmDetails) GetFileParameterPathByName(name string) string {
	for _, p := range h.FileParameters {
		if p.Name == name {
			return p.Path
		}
	}
	return ""
}

func timeHelpers() object {
	return object{
		"Now": time.Now, "Parse": func(text string) (time.Time, error) { return time.Parse(time.RFC3339, text) },
		"Nanosecond": time.Nanosecond, "Microsecond": time.Microsecond, "Millisecond": time.Millisecond,
		"Second": time.Second, "Minute": time.Minute, "Hour": time.Hour,
		"Layout": time.Layout, "ANSIC": time.ANSIC, "UnixDate": time.UnixDate, "RubyDate": time.RubyDate, "Kitchen": time.Kitchen,
		"RFC822": time.RFC822, "RFC822Z": time.RFC822Z, "RFC850": time.RFC850, "RFC1123": time.RFC1123, "RFC1123Z": time.RFC1123Z,
		"RFC3339": time.RFC3339, "RFC3339Nano": time.RFC3339Nano,
		"Stamp": time.Stamp, "StampMilli": time.StampMilli, "StampMicro": time.StampMicro, "StampNano": time.StampNano,
	}
}

// variables are those of API-42 and API-43. The service is empty for a trigger.
func (c *Config) variables(ctx context.Context, scene Scene, service string) object {
	app, whole := scene.application(), scene.decode()
	sources, revisions := synced(app)
	headSources, headRevisions := head(app)
	// A template may ask in each of its fields.
	commits := map[string]func() (Commit, error){}
	commit := func(revision string) (Commit, error) {
		if commits[revision] == nil {
			commits[revision] = sync.OnceValues(func() (Commit, error) {
				source, _ := firstCommit(sources, revisions)
				if i := slices.Index(revisions, revision); i >= 0 && i < len(sources) && isGit(sources[i]) {
					source = sources[i]
				} else if i := slices.Index(headRevisions, revision); i >= 0 && i < len(headSources) && isGit(headSources[i]) {
					source = headSources[i]
				}
				if source.RepoURL == "" {
					return Commit{}, errors.New("no source is in Git")
				}
				ctx, cancel := context.WithTimeout(ctx, lookupLimit)
				defer cancel()
				return scene.Sources.Commit(ctx, app, source, revision)
			})
		}
		return commits[revision]()
	}
	facts := c.facts(scene.Subject, app)
	// News of a fault must not wait for Git, which may be the fault.
	for _, of := range []object{facts, facts["head"].(object)} {
		revision, _ := of["commit"].(string)
		of["Commit"] = func() *Commit {
			if revision != "" {
				if found, err := commit(revision); err == nil {
					return &found
				}
			}
			return nil
		}
	}
	values := map[string]string{"notificationType": service}
	maps.Copy(values, c.context)
	variables := object{
		"app": whole, "appProject": decode(scene.AppProject), "context": values, "kedge": facts, "time": timeHelpers(),
		"strings": object{"ReplaceAll": strings.ReplaceAll, "ToUpper": strings.ToUpper, "ToLower": strings.ToLower},
		"sync":    object{"GetInfoItem": func(_ object, name string) (string, error) { return infoItem(app, name) }},
		"repo": object{
			"QueryEscape": url.QueryEscape, "RepoURLToHTTPS": toHTTPS, "FullNameByRepoURL": fullName, "GetCommitMetadata": commit,
			"GetAppDetails": sync.OnceValues(func() (Details, error) {
				ctx, cancel := context.WithTimeout(ctx, lookupLimit)
				defer cancel()
				return scene.Sources.Details(ctx, app)
			}),
		},
	}
	if !c.HideSecrets {
		variables["secrets"] = c.secrets
	}
	return variables
}

// infoItem looks in the operation that is asked for, and then in the last one.
func infoItem(app *v1alpha1.Application, name string) (string, error) {
	operations := []*v1alpha1.Operation{app.Operation}
	if state := app.Status.OperationState; state != nil {
		operations = append(operations, &state.Operation)
	}
	for _, operation := range operations {
		if operation == nil {
			continue
		}
		for _, item := range operation.Info {
			if item.Name == name {
				return item.Value, nil
			}
		}
	}
	return "", fmt.Errorf("the operation has no info item named %q", name)
}

func toHTTPS(address string) (string, error) {
	parsed, err := giturls.Parse(address)
	if err != nil {
		return "", err
	}
	parsed.Scheme, parsed.User = "https", nil
	return parsed.String(), nil
}

// fullName gives "owner/repository".
func fullName(address string) (string, error) {
	parsed, err := giturls.Parse(address)
	if err != nil {
		return "", err
	}
	parts := strings.FieldsFunc(strings.TrimSuffix(parsed.Path, ".git"), func(r rune) bool { return r == '/' })
	return strings.Join(parts[:min(len(parts), 2)], "/"), nil
}
