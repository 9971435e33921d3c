package check

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/kedge-cd/kedge/internal/kedgefile"
	"github.com/kedge-cd/kedge/internal/preview"
	"github.com/kedge-cd/kedge/internal/render/input"
	"github.com/kedge-cd/kedge/internal/resource"
)

// component is a chart or an image in a stage.
type component struct {
	stage      int
	kind, name string
}

// release is one version of it.
type release struct {
	component
	version string
}

// user is where a release is deployed.
type user struct {
	app    *preview.App
	chart  chart
	object *preview.Object
}

type releases map[release][]user

// promotion is a release that must have spent its time in the stage before.
type promotion struct {
	release
	earlier release
	needs   time.Duration
	// spent is the time found so far in the earlier stage, and own in its own: to go back to a version is no promotion.
	spent, own time.Duration
}

func (m *promotion) soaked() bool { return max(m.spent, m.own) >= m.needs }

func (p *pass) checkSoak(ctx context.Context) error {
	if len(p.ws.Config.Stages) == 0 {
		return nil
	}
	h, err := p.openHistory(ctx)
	if h == nil {
		return err
	}
	now, err := h.present(ctx)
	if err != nil {
		return err
	}
	open, err := h.promotions(ctx, now)
	if err == nil && len(open) > 0 {
		err = h.measure(ctx, open, now)
	}
	for _, m := range open {
		if !m.soaked() {
			p.reportPromotion(m, now)
		}
	}
	return err
}

// promotions are the releases that are new: since the base or, without one, since the soak time began.
func (h *history) promotions(ctx context.Context, now releases) ([]*promotion, error) {
	stages, held := h.ws.Config.Stages, map[component]bool{}
	filled := make([]bool, len(stages))
	for r := range now {
		held[r.component], filled[r.stage] = true, true
	}
	for i, stage := range stages {
		if !filled[i] {
			h.inFile(notEvaluated, h.inConfig(fmt.Sprintf("stages[%d]", i)), "the stage %s matches nothing that has a chart or an image", stage.Name).Fix = "Correct its paths, clusters or applications."
		}
	}
	var open []*promotion
	for r := range now {
		// A component need not be in every stage.
		earlier := r
		for earlier.stage--; earlier.stage >= 0 && !held[earlier.component]; {
			earlier.stage--
		}
		if earlier.stage < 0 {
			continue
		}
		m, since := &promotion{release: r, earlier: earlier, needs: stages[earlier.stage].Soak()}, 0
		if !h.Changed {
			since = h.at(h.Now.Add(-m.needs))
		}
		before, err := h.releasesAt(ctx, since, nil)
		if err != nil {
			return nil, err
		}
		if before[r] == nil {
			open = append(open, m)
		}
	}
	return open, nil
}

func (p *pass) reportPromotion(m *promotion, now releases) {
	stages := p.ws.Config.Stages
	earlier, later := stages[m.earlier.stage].Name, stages[m.stage].Name
	message := fmt.Sprintf("the %s %s %s reaches %s after %s in %s, and needs %s", m.kind, m.name, m.version, later, days(m.spent), earlier, days(m.needs))
	fix := soak.Fix
	if m.spent == 0 {
		message = fmt.Sprintf("the %s %s %s reaches %s without having run in %s, where it needs %s", m.kind, m.name, m.version, later, earlier, days(m.needs))
	} else if now[m.earlier] != nil {
		fix = fmt.Sprintf("Merge after %s UTC. For an urgent fix, add an exception with until.", p.Now.Add(m.needs-m.spent).UTC().Add(time.Minute-1).Format("2006-01-02 15:04"))
	}
	for _, u := range now[m.release] {
		var f *Finding
		if u.object == nil {
			f = p.onChart(soak, u.app, u.chart, "%s", message)
		} else {
			f = p.onObject(soak, u.object, "", "%s", message)
			p.pointAtVersion(f, u.object.Source, m.version)
		}
		f.Detail, f.Fix = m.name, fix
	}
}

// pointAtVersion moves an image's finding to where its tag is written. The source's own folder is the likeliest.
func (p *pass) pointAtVersion(f *Finding, src *preview.Source, version string) {
	best := -1
	for _, name := range src.Reads {
		score := 0
		if input.Within(name, path.Clean(src.Spec.Path)) {
			score = 1
		}
		for _, document := range p.nodes(src.File(name)) {
			for _, node := range scalars(document) {
				if score > best && (node.Value == version || strings.HasSuffix(node.Value, ":"+version)) {
					f.File, f.Line, best = src.File(name), node.Line, score
				}
			}
		}
	}
}

// days rounds down, so that too little never reads as enough.
func days(d time.Duration) string {
	tenths := float64(d*10/(24*time.Hour)) / 10
	if tenths == 1 {
		return "1 day"
	}
	return fmt.Sprintf("%g days", tenths)
}

// stageOf gives the first stage that matches, or -1.
func (r *run) stageOf(app *preview.App) int {
	return slices.IndexFunc(r.ws.Config.Stages, func(stage kedgefile.Stage) bool {
		if !app.Root {
			if matchesAny(stage.Applications, app.ID) || app.Cluster != nil && (matchesAny(stage.Clusters, app.Cluster.Name) || matchesAny(stage.Clusters, app.Cluster.Server)) {
				return true
			}
		}
		return slices.ContainsFunc(placesOf(app), func(name string) bool { return r.underAny(stage.Paths, name) })
	})
}

// placesOf are the folders that an Application renders, its values files, and its own manifest.
func placesOf(app *preview.App) (names []string) {
	for _, src := range app.Sources {
		if src.Repo == nil {
			continue
		}
		own := lentFiles(app, src)
		if src.Spec.Path != "" {
			own = append(own, src.Spec.Path)
		}
		if src.Spec.Helm != nil {
			for _, name := range src.Spec.Helm.ValueFiles {
				if !path.IsAbs(name) {
					name = path.Join(src.Spec.Path, name)
				}
				own = append(own, strings.TrimPrefix(name, "/"))
			}
		}
		for _, name := range own {
			names = append(names, src.File(name))
		}
	}
	if app.Object != nil {
		names = append(names, app.Object.Origin().File)
	}
	return names
}

func (r *run) releasesIn(ctx context.Context, apps []*preview.App) (releases, error) {
	all := releases{}
	for _, app := range apps {
		stage := r.stageOf(app)
		if stage < 0 || app.Skipped {
			continue
		}
		charts, err := r.chartsOf(ctx, app)
		if err != nil {
			return nil, err
		}
		for _, c := range charts {
			if key := (release{component{stage, "chart", c.name}, c.version}); c.version != "" {
				all[key] = append(all[key], user{app: app, chart: c})
			}
		}
		for _, o := range app.Objects {
			if o.Manifest.Defines != nil {
				continue
			}
			images, _ := remember(r, o.Content, func() ([]string, error) { return resource.Images(o.Fields()), nil })
			for _, image := range images {
				name, version := portableImage(image)
				key := release{component{stage, "image", name}, version}
				all[key] = append(all[key], user{app: app, object: o})
			}
		}
	}
	return all, nil
}

// portableImage leaves out the registry, since stages often pull through different ones.
func portableImage(image string) (name, version string) {
	name, version = resource.SplitImage(image)
	if host, rest, found := strings.Cut(name, "/"); found && (strings.ContainsAny(host, ".:") || host == "localhost") {
		name = rest
	}
	return strings.TrimPrefix(name, "library/"), strings.TrimPrefix(version, "@")
}

// usersOf gives the Applications that hold the components of promotions, in either of their two stages.
func usersOf(all releases, open []*promotion) []*preview.App {
	wanted, apps := map[component]bool{}, map[*preview.App]bool{}
	for _, m := range open {
		wanted[m.component], wanted[m.earlier.component] = true, true
	}
	for r, users := range all {
		for _, u := range users {
			if wanted[r.component] {
				apps[u.app] = true
			}
		}
	}
	return slices.Collect(maps.Keys(apps))
}
