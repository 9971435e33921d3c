package plan

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/preview"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/source"
)

// Version is a chart, an image or a Git revision that an Application has before and after, in other versions.
type Version struct {
	Cluster     string `json:"cluster"`
	Application string `json:"application"`
	// Type is chart, image or revision.
	Type string `json:"type"`
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

type component struct{ kind, name string }

func versions(before, after *preview.App, app *Application) []Version {
	if before == nil || after == nil || app.Action != Changed {
		return nil
	}
	old, current := components(before), components(after)
	var all []Version
	for _, c := range slices.SortedFunc(maps.Keys(current), func(a, b component) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name)) }) {
		from, to := slices.Sorted(maps.Keys(old[c])), slices.Sorted(maps.Keys(current[c]))
		if len(from) > 0 && !slices.Equal(from, to) {
			all = append(all, Version{app.Cluster, app.Name, c.kind, c.name, strings.Join(from, ", "), strings.Join(to, ", ")})
		}
	}
	return all
}

// chartLabel splits helm.sh/chart, which is all that tells the version of a vendored chart or of a subchart.
var chartLabel = regexp.MustCompile(`^(.+?)-(v?\d+\.\d+.*)$`)

func components(app *preview.App) map[component]map[string]bool {
	all := map[component]map[string]bool{}
	add := func(kind, name, version string) {
		if all[component{kind, name}] == nil {
			all[component{kind, name}] = map[string]bool{}
		}
		all[component{kind, name}][version] = true
	}
	for _, object := range app.Objects {
		fields := object.Fields()
		for _, image := range resource.Images(fields) {
			name, version := resource.SplitImage(image)
			add("image", name, version)
		}
		if parts := chartLabel.FindStringSubmatch(resource.Text(fields, "metadata", "labels", "helm.sh/chart")); parts != nil {
			add("chart", parts[1], parts[2])
		}
	}
	for _, src := range app.Sources {
		if spec := src.Spec; spec.Chart != "" {
			all[component{"chart", spec.Chart}] = map[string]bool{cmp.Or(src.Revision, spec.TargetRevision): true}
		} else if !app.Root {
			add("revision", source.RedactURL(spec.RepoURL), cmp.Or(spec.TargetRevision, "HEAD"))
		}
	}
	return all
}
