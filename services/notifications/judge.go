package notifications

import (
	"context"
	"log/slog"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kedge-cd/kedge/internal/notify"
)

// judge runs an object's triggers on each of its new states, or else on its newest again.
func (c *controller) judge(ctx context.Context, o *object) {
	c.mu.Lock()
	states := o.inbox
	if o.inbox = nil; len(states) == 0 && !o.gone {
		states = append(states, o.newest)
	}
	c.mu.Unlock()
	for _, state := range states {
		// The next operation may start before any comparison, and must not hide that this one failed.
		if last := o.unsettled; last != nil && !state.Failed() {
			c.judgeState(ctx, o, last)
		}
		if o.unsettled = nil; state.Settled() {
			c.judgeState(ctx, o, state)
		} else if state.Failed() {
			o.unsettled = state
		}
	}
	c.save(ctx, o)
}

// finding is a verdict on one route.
type finding struct {
	notify.Route
	notify.Verdict
	builtIn bool
}

func (c *controller) judgeState(ctx context.Context, o *object, state *notify.Subject) {
	v := c.view.Load()
	scene, configs := c.sceneOf(v, state), []*notify.Config{v.configs[""]}
	if own := v.configs[o.ref.Namespace]; own != nil {
		configs = append(configs, own)
	}
	var (
		routes   []notify.Route
		problems []string
		findings []finding
	)
	if (o.ref.Namespace == c.config.Namespace || v.namespaces.Has(o.ref.Namespace)) && c.selector.Matches(labels.Set(state.Metadata.Labels)) {
		var annotations map[string]string
		if p := c.projectOf(v, state.Project()); p != nil {
			annotations = p.Annotations
		}
		routes, problems = notify.Routes(configs, state, annotations)
	}
	for _, config := range configs {
		run, known := config.Judge(ctx, scene), map[string][]notify.Verdict{}
		for _, route := range routes {
			if route.Tenant != config.Tenant {
				continue
			}
			if _, done := known[route.Trigger]; !done {
				verdicts, err := run(route.Trigger)
				if known[route.Trigger] = verdicts; err != nil {
					problems = append(problems, config.Redact(err))
				}
				c.count(o, config, route.Trigger, verdicts)
			}
			for _, verdict := range known[route.Trigger] {
				findings = append(findings, finding{route, verdict, config.BuiltIn(route.Trigger)})
			}
		}
	}
	if ctx.Err() != nil {
		// A lookup that was cut short says nothing of the trigger.
		return
	}
	for _, problem := range problems {
		if !slices.Contains(o.problems, problem) {
			c.warn(o.ref, reasonMisconfigured, problem)
		}
	}
	o.problems = problems
	c.act(o, state, routes, findings)
}

func (c *controller) count(o *object, config *notify.Config, trigger string, verdicts []notify.Verdict) {
	for _, verdict := range verdicts {
		c.evaluations.WithLabelValues(trigger, strconv.FormatBool(verdict.Holds)).Inc()
		if verdict.Fault != nil {
			// Many triggers rely on this for a field that is not there yet.
			slog.Debug("a trigger failed, and so does not hold", "object", nameOf(o.ref), "trigger", trigger, "error", config.Redact(verdict.Fault))
		}
	}
}

// act queues what holds and has not been sent, and forgets what no longer holds.
func (c *controller) act(o *object, state *notify.Subject, routes []notify.Route, findings []finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o.routes, o.holding = routes, map[string]bool{}
	if len(findings) == 0 {
		return
	}
	sent := o.state()
	for _, f := range findings {
		key := f.Key(f.Verdict)
		_, told := sent[key]
		switch o.holding[key] = f.Holds; {
		case !f.Holds && told:
			o.unsaved[key] = forgotten
		case !f.Holds || told:
		case f.builtIn && sent.ToldOtherwise(f.Route, f.Verdict, state):
			o.remember(key)
		default:
			c.enqueue(o, &message{key: key, Route: f.Route, templates: f.Templates, oncePer: f.OncePer != "", state: state})
		}
	}
}
