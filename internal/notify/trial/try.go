package trial

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/notify"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	// previewService stands in where no destination is known.
	previewService = "(preview)"
	sendLimit      = time.Minute
)

// Request says what to try. With no field set, it is every subscription.
type Request struct {
	Trigger, Template string
	// To is SERVICE[:RECIPIENT].
	To   string
	Send bool
}

type trial struct {
	Request
	config *notify.Config
	scene  notify.Scene
	out    io.Writer
	faulty bool
}

// Try writes what would be sent, and reports whether it met no fault.
func (w *World) Try(ctx context.Context, request Request, out io.Writer) (sound bool, err error) {
	config, err := w.config()
	if err != nil {
		return false, err
	}
	project := w.find("AppProject", w.app.Project())
	t := &trial{Request: request, config: config, out: out, scene: notify.Scene{Subject: w.app, AppProject: project.raw, Sources: standIn{}}}
	routes, problems := notify.Routes([]*notify.Config{config}, w.app, project.Annotations)
	for _, problem := range slices.Concat(config.Problems, problems) {
		t.fault(errors.New(problem))
	}
	routes = slices.DeleteFunc(routes, func(r notify.Route) bool { return t.Template != "" || (t.Trigger != "" && r.Trigger != t.Trigger) })
	if service, recipient, _ := strings.Cut(t.To, ":"); t.To != "" {
		routes = []notify.Route{{Trigger: t.Trigger, Destination: notify.Destination{Service: service, Recipient: recipient}}}
	} else if len(routes) == 0 && t.Trigger+t.Template != "" {
		routes = []notify.Route{{Trigger: t.Trigger, Destination: notify.Destination{Service: previewService}}}
	} else if len(routes) == 0 && !t.faulty {
		t.say("Nothing subscribes to %s. To try a message all the same, add --trigger on-deployed.", w.app.Metadata.Name)
	}
	for _, route := range routes {
		t.route(ctx, route)
	}
	return !t.faulty, nil
}

// say keeps secrets, and a terminal's control characters, out of the output.
func (t *trial) say(format string, args ...any) {
	fmt.Fprintln(t.out, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, t.config.Conceal(fmt.Sprintf(format, args...))))
}

func (t *trial) fault(err error) {
	t.faulty = true
	t.say("error: %s", t.config.Redact(err))
}

func (t *trial) route(ctx context.Context, route notify.Route) {
	if t.Template != "" {
		t.say("== %s%s", t.Template, route)
		t.message(ctx, route, []string{t.Template})
		return
	}
	verdicts, err := t.config.Judge(ctx, t.scene)(route.Trigger)
	if err != nil {
		t.fault(err)
	}
	if t.Send && len(verdicts) > 1 {
		first := max(slices.IndexFunc(verdicts, func(v notify.Verdict) bool { return v.Holds }), 0)
		verdicts = verdicts[first : first+1]
	}
	state := notify.ReadState(t.scene.Metadata.Annotations[application.NotifiedAnnotation])
	for _, v := range verdicts {
		switch sent, told := state[route.Key(v)]; {
		case v.Holds && told:
			t.say("== %s: holds, and was sent at %s", route, time.Unix(sent, 0).UTC().Format(time.RFC3339))
		case v.Holds:
			t.say("== %s: holds", route)
		case v.Fault != nil:
			t.say("== %s: does not hold, because its expression fails: %s", route, t.config.Redact(v.Fault))
		default:
			t.say("== %s: does not hold", route)
		}
		if v.Holds || t.Trigger != "" {
			t.message(ctx, route, v.Templates)
		}
	}
}

func (t *trial) message(ctx context.Context, route notify.Route, templates []string) {
	message, err := t.config.Compose(ctx, t.scene, templates, route.Destination)
	if err != nil {
		t.fault(err)
		return
	}
	var fields map[string]any
	if text, err := json.Marshal(message.Notification); err != nil || json.Unmarshal(text, &fields) != nil {
		t.fault(fmt.Errorf("show the message: %w", err))
	}
	delete(fields, "message")
	t.show("", fields)
	t.say("\n%s\n", strings.TrimSpace(message.Message))
	if !t.Send {
		return
	}
	answer := make(chan error, 1)
	go func() { answer <- message.Send() }()
	ctx, cancel := context.WithTimeoutCause(ctx, sendLimit, fmt.Errorf("no answer within %s", sendLimit))
	defer cancel()
	select {
	case err = <-answer:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		t.fault(fmt.Errorf("send to %s: %w", t.To, err))
	} else {
		t.say("Sent to %s.", t.To)
	}
}

// show lists the fields that are set, by their paths.
func (t *trial) show(path string, value any) {
	if fields, ok := value.(map[string]any); ok {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			t.show(path+"."+key, fields[key])
		}
	} else if value != nil && value != "" && value != false {
		t.say("%s: %s", path[1:], strings.TrimSpace(fmt.Sprint(value)))
	}
}

// standIn answers for the repo server, which only the services can reach.
type standIn struct{}

func (standIn) Commit(context.Context, *v1alpha1.Application, v1alpha1.ApplicationSource, string) (notify.Commit, error) {
	return notify.Commit{Message: "A \"stand-in\" for the commit's message\n\nIts body.", Author: "Stand-in <author@kedge.invalid>", Date: time.Now()}, nil
}

func (standIn) Details(_ context.Context, app *v1alpha1.Application) (notify.Details, error) {
	details := notify.Details{Type: string(app.Status.SourceType), Helm: &notify.HelmDetails{}, Kustomize: &notify.KustomizeDetails{}}
	if source := app.Spec.Source; source != nil && source.Helm != nil {
		details.Helm.HelmParameterOverrides = source.Helm.Parameters
	}
	return details, nil
}
