// Package plan says what a change to a tree of Applications will do.
package plan

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kedge-cd/kedge/internal/preview"
	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/wording"
)

// Action is what happens to an Application or an object in Git.
type Action string

// The actions.
const (
	Added   Action = "added"
	Changed Action = "changed"
	Removed Action = "removed"
	// Moved is an object that another Application takes over.
	Moved Action = "moved"
	// Random is an object that differs only in what its chart draws at random. It is no change.
	Random Action = "random"
	// Unchanged is an Application that is listed only for its random values.
	Unchanged Action = "unchanged"
)

// Plan is the difference between two trees. It holds no Secret's value.
type Plan struct {
	Summary   Summary    `json:"summary"`
	Deletions []Deletion `json:"deletions"`
	Versions  []Version  `json:"versions"`
	// Applications are in order of cluster and name.
	Applications []*Application `json:"applications"`
	Errors       []Problem      `json:"errors"`
	NotEvaluated []Problem      `json:"notEvaluated"`
	Notes        []string       `json:"notes"`
}

// Summary counts a plan.
type Summary struct {
	Changes      bool   `json:"changes"`
	Applications Counts `json:"applications"`
	Objects      Counts `json:"objects"`
}

// Counts are by action. A move counts as a change.
type Counts struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
}

func (c *Counts) count(action Action) {
	switch action {
	case Added:
		c.Added++
	case Changed, Moved:
		c.Changed++
	case Removed:
		c.Removed++
	case Random, Unchanged:
	}
}

// Application is what happens to one Application, or to the objects of a root.
type Application struct {
	Name    string `json:"name"`
	Root    bool   `json:"root,omitempty"`
	Cluster string `json:"cluster"`
	Action  Action `json:"action"`
	// Diff is that of a generated Application. Any other is among its parent's objects.
	Diff     string    `json:"diff,omitempty"`
	Objects  []*Object `json:"objects"`
	Warnings []string  `json:"warnings,omitempty"`
}

// Ref names an object.
type Ref struct {
	Cluster   string `json:"cluster"`
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (r Ref) String() string {
	return resource.Key{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}.String()
}

func refOf(o *preview.Object) Ref {
	return Ref{o.App.Cluster.String(), o.Key.Group, o.Key.Kind, o.Key.Namespace, o.Key.Name}
}

// Object is what happens to one object.
type Object struct {
	Ref
	Action Action `json:"action"`
	Hook   bool   `json:"hook,omitempty"`
	// From is the Application that had a moved object.
	From string `json:"from,omitempty"`
	// Diff is a unified diff of its YAML.
	Diff string `json:"diff,omitempty"`
	// Random lists the fields that are drawn anew at each render.
	Random []string `json:"random,omitempty"`
}

// Problem is something that has no prediction.
type Problem struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

// ProblemOf makes a problem fit to be shown.
func ProblemOf(p preview.Problem) Problem {
	return Problem{p.Kind, p.ID, p.Origin.File, p.Origin.Line, wording.OneLine(redact.Text(p.Err.Error()))}
}

const atOnce = 8

// comparison is two trees, indexed.
type comparison struct {
	base, head *side
}

// Make compares two expansions.
func Make(ctx context.Context, base, head *preview.Tree) (*Plan, error) {
	c := &comparison{base: newSide(base), head: newSide(head)}
	pairs := c.pairs()
	apps := make([]*Application, len(pairs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, pair := range pairs {
		group.Go(func() (err error) {
			apps[i], err = c.application(ctx, pair[0], pair[1])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	p := &Plan{Deletions: []Deletion{}, Versions: []Version{}, Applications: []*Application{}, Errors: []Problem{}, NotEvaluated: []Problem{}, Notes: []string{}}
	fates := &fates{comparison: c}
	for i, app := range apps {
		if app == nil {
			continue
		}
		p.Applications = append(p.Applications, app)
		p.Deletions = append(p.Deletions, fates.deletions(pairs[i][0], app)...)
		p.Versions = append(p.Versions, versions(pairs[i][0], pairs[i][1], app)...)
		p.Summary.Changes = p.Summary.Changes || app.Action != Unchanged
		if !app.Root {
			p.Summary.Applications.count(app.Action)
		}
		for _, object := range app.Objects {
			p.Summary.Objects.count(object.Action)
		}
	}
	slices.SortStableFunc(p.Applications, func(a, b *Application) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Name, b.Name))
	})
	slices.SortStableFunc(p.Deletions, func(a, b Deletion) int {
		return cmp.Or(cmp.Compare(a.Outcome.rank(), b.Outcome.rank()), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Application, b.Application))
	})
	slices.SortStableFunc(p.Versions, func(a, b Version) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Application, b.Application))
	})
	c.addProblems(p)
	return p, nil
}

// pairs gives each Application's two states, of which one may be nil. It leaves out one that may be missing
// only because what holds it could not be evaluated.
func (c *comparison) pairs() [][2]*preview.App {
	var pairs [][2]*preview.App
	for _, app := range c.head.Apps {
		pairs = append(pairs, [2]*preview.App{c.base.App(app.ID), app})
	}
	for _, app := range c.base.Apps {
		if c.head.App(app.ID) == nil && !c.head.mayHide(app) {
			pairs = append(pairs, [2]*preview.App{app, nil})
		}
	}
	return pairs
}

func (c *comparison) addProblems(p *Plan) {
	old := map[[2]string]error{}
	for _, problem := range c.base.Problems() {
		old[[2]string{problem.Kind, problem.ID}] = problem.Err
	}
	for _, problem := range c.head.Problems() {
		shown := ProblemOf(problem)
		switch before := old[[2]string{problem.Kind, problem.ID}]; {
		case preview.IsGap(problem.Err):
			p.NotEvaluated = append(p.NotEvaluated, shown)
		case sameError(before, problem.Err) && !c.decidesAll(problem):
			shown.Message = "it fails in the base too: " + shown.Message
			p.NotEvaluated = append(p.NotEvaluated, shown)
		default:
			p.Errors = append(p.Errors, shown)
		}
	}
	for _, app := range c.head.Duplicates {
		if app.Set == nil || app.Err == nil {
			p.Notes = append(p.Notes, "the Application "+app.ID+" is defined more than once, and the one in "+app.Origin().String()+" was not evaluated")
		}
	}
	for _, set := range c.head.Sets {
		for _, warning := range set.Warnings {
			if old := c.base.sets[set.ID]; old == nil || !slices.Contains(old.Warnings, warning) {
				p.Notes = append(p.Notes, redact.Text("the ApplicationSet "+set.ID+": "+warning))
			}
		}
	}
	for _, note := range c.head.Notes {
		p.Notes = append(p.Notes, redact.Text(note))
	}
}

// decidesAll is true of a root, and of the only Application that the roots hold: without it, there is no plan.
func (c *comparison) decidesAll(problem preview.Problem) bool {
	app := c.head.App(problem.ID)
	return app != nil && app.Err != nil && (app.Root || !slices.ContainsFunc(c.head.Apps, func(other *preview.App) bool { return !other.Root && other != app }))
}

func sameError(a, b error) bool { return a != nil && b != nil && a.Error() == b.Error() }

// place is where an object is.
type place struct {
	cluster string
	key     resource.Key
}

func placeOf(o *preview.Object) place { return place{o.App.Cluster.Key(), o.Key} }

// side is a tree with its objects by place.
type side struct {
	*preview.Tree
	objects map[place]*preview.Object
	sets    map[string]*preview.Set
	claims  map[claim]bool
	secrets map[place]secrets
}

// claim is an Application's wish for an object.
type claim struct {
	app string
	place
}

func newSide(tree *preview.Tree) *side {
	s := &side{Tree: tree, objects: map[place]*preview.Object{}, sets: map[string]*preview.Set{}, claims: map[claim]bool{}, secrets: secretsBelow(tree)}
	for _, app := range tree.Apps {
		for _, object := range app.Objects {
			// The roots come first, so an Application that holds one of their objects too is its owner.
			s.objects[placeOf(object)], s.claims[claim{app.ID, placeOf(object)}] = object, true
		}
	}
	for _, set := range tree.Sets {
		s.sets[set.ID] = set
	}
	return s
}

// mayHide reports whether an Application of the other side is below something that has no result on this one.
func (s *side) mayHide(app *preview.App) bool {
	for ; app.Parent != nil; app = app.Parent {
		if app.Set != nil && s.sets[app.Set.ID] != nil {
			// The same gap on both sides leaves the same generators out of both.
			own := s.sets[app.Set.ID]
			return own.Err != nil && !sameError(own.Err, app.Set.Err)
		}
		if parent := s.App(app.Parent.ID); parent != nil {
			return parent.Err != nil
		}
	}
	return false
}
