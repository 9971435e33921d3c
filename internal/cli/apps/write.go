package apps

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/render/manifest"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

func bindValidate(cmd *cobra.Command) {
	cmd.Flags().Bool("validate", true, "have the server render the result before it stores it")
}

func validates(c *command.Call) bool {
	validate, err := c.Command.Flags().GetBool("validate")
	return validate || err != nil
}

type createCommand struct {
	sources    *command.Edits[source]
	spec       *command.Edits[spec]
	meta       *command.Edits[v1alpha1.Application]
	output     *command.Choice
	file, name string
	upsert     bool
}

func newCreate() *cobra.Command {
	cmd := newCommand("create [NAME]", "Create an Application from flags, or those of a file\n\nFlags change what a file says.",
		"kedge app create web --repo https://git.example.com/shop.git --path apps/web --dest-name in-cluster --dest-namespace shop",
		"kedge app create --file apps.yaml --upsert")
	s := &createCommand{sources: bindSourceFlags(cmd), spec: bindSpecFlags(cmd), meta: command.NewEdits[v1alpha1.Application](cmd), output: command.Output(cmd, "", "name")}
	s.sources.Text("source-name", "the source's name", func(s *source) *string { return &s.Name })
	s.meta.Pairs("label l", "a label", func(app *v1alpha1.Application, key, value string) error {
		app.Labels = with(app.Labels, map[string]string{key: value})
		return nil
	})
	s.meta.Pairs("annotations", "an annotation", func(app *v1alpha1.Application, key, value string) error {
		app.Annotations = with(app.Annotations, map[string]string{key: value})
		return nil
	})
	s.meta.Do("set-finalizer", "delete its objects when the Application is deleted, by whatever means", func(app *v1alpha1.Application) {
		app.Finalizers = command.Add(app.Finalizers, application.ResourcesFinalizer)
	})
	flags := cmd.Flags()
	flags.StringVarP(&s.file, "file", "f", "", "a `FILE` or URL of Applications, or - for standard input")
	flags.StringVar(&s.name, "name", "", "the same as the argument")
	flags.BoolVar(&s.upsert, "upsert", false, "replace one that exists and differs")
	bindValidate(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		apps, err := s.build(c)
		for i := 0; i < len(apps) && err == nil; i++ {
			err = s.create(c, apps[i])
		}
		return err
	})
}

func (s *createCommand) build(c *command.Call) (apps []*v1alpha1.Application, err error) {
	r := parseRef(c, cmp.Or(c.Arg(0), s.name))
	if apps = []*v1alpha1.Application{{}}; s.file != "" {
		if apps, err = command.ReadObjects[v1alpha1.Application](c, s.file, v1alpha1.ApplicationKind); err != nil {
			return nil, err
		}
	}
	for _, app := range apps {
		app.Name, app.Namespace = cmp.Or(app.Name, r.name), cmp.Or(app.Namespace, r.namespace)
		switch {
		case app.Name == "":
			return nil, errors.New("the Application needs a name: give it as the argument, or in --file")
		case r.name != "" && app.Name != r.name:
			return nil, fmt.Errorf("the file has the Application %q, not %q", app.Name, r.name)
		case r.namespace != "" && app.Namespace != r.namespace:
			return nil, fmt.Errorf("the file has %s in the namespace %q, not %q", app.Name, app.Namespace, r.namespace)
		case s.sources.Given() && len(app.Spec.Sources) > 1:
			return nil, fmt.Errorf("application %s has several sources, so flags cannot say which to change: use kedge app set afterwards", app.Name)
		case s.sources.Given() && len(app.Spec.Sources) == 1:
			err = s.sources.Apply(c, &app.Spec.Sources[0])
		case s.sources.Given():
			err = s.sources.Apply(c, ensure(&app.Spec.Source))
		}
		if err := errors.Join(err, s.spec.Apply(c, &app.Spec), s.meta.Apply(c, app)); err != nil {
			return nil, err
		}
	}
	return apps, nil
}

func (s *createCommand) create(c *command.Call, app *v1alpha1.Application) error {
	// This only decides a word. Create reports any fault that matters.
	before, _ := get(c, refOf(app), "")
	after, err := decoded(service(c).Create(c, &applicationpb.ApplicationCreateRequest{
		Application: convert.Message[*v1alpha1pb.Application](app), Upsert: &s.upsert, Validate: new(validates(c)),
	}))
	switch {
	case err != nil:
		return fmt.Errorf("create application %s: %w", app.Name, err)
	case s.output.Value != "":
		return listing.PrintOne(c, s.output, after)
	case before == nil:
		c.Out.Line("application '", app.Name, "' created")
	case equality.Semantic.DeepEqual([]any{before.Spec, before.Labels, before.Annotations, before.Finalizers}, []any{after.Spec, after.Labels, after.Annotations, after.Finalizers}):
		c.Out.Line("application '", app.Name, "' unchanged")
	default:
		c.Out.Line("application '", app.Name, "' updated")
	}
	return nil
}

// updateSpec changes the newest spec, and begins again if somebody else writes first.
func updateSpec(c *command.Call, r ref, change func(*spec) error) (changed bool, err error) {
	err = command.Persist(func() error {
		app, err := get(c, r, "")
		if err != nil {
			return err
		}
		next := app.DeepCopy()
		if err := change(&next.Spec); err != nil {
			return err
		}
		if changed = !equality.Semantic.DeepEqual(next.Spec, app.Spec); !changed {
			return nil
		}
		_, err = kedgepb.NewApplicationServiceClient(c).UpdateIfUnchanged(c, &kedgepb.UpdateIfUnchangedRequest{
			Name: app.Name, AppNamespace: app.Namespace, SkipRender: !validates(c),
			Original: convert.Message[*v1alpha1pb.Application](app), Application: convert.Message[*v1alpha1pb.Application](next),
		})
		return err
	})
	return changed, err
}

// changeSpec makes a command that changes the spec of its Application.
func changeSpec(cmd *cobra.Command, change func(*command.Call, *spec) error) *cobra.Command {
	bindValidate(cmd)
	return command.Run(cmd, func(c *command.Call) error {
		changed, err := updateSpec(c, named(c), func(s *spec) error { return change(c, s) })
		if err == nil {
			c.Out.Line("application '", named(c), "' ", map[bool]string{true: "updated", false: "unchanged"}[changed])
		}
		return err
	})
}

// replaceSpec is a change that only holds for the spec that the user saw.
func replaceSpec(seen, next spec) func(*spec) error {
	return func(s *spec) error {
		if !equality.Semantic.DeepEqual(*s, seen) {
			return errors.New("somebody else has changed its spec meanwhile")
		}
		*s = next
		return nil
	}
}

func editSource(c *command.Call, s *spec, edits *command.Edits[source]) error {
	i, err := chosenSource(c, s)
	if err != nil {
		return err
	}
	return edits.Apply(c, sourcesOf(s)[i])
}

func newSet() *cobra.Command {
	cmd := newCommand("set APP", "Change parts of an Application's spec",
		"kedge app set web --revision v2", "kedge app set web --parameter image.tag=1.4", "kedge app set web --sync-policy automated --auto-prune")
	sources, rest := bindSourceFlags(cmd), bindSpecFlags(cmd)
	bindSourceChoice(cmd)
	return changeSpec(cmd, func(c *command.Call, s *spec) error {
		if !sources.Given() && !rest.Given() {
			return errors.New("no flag says what to set")
		}
		if sources.Given() {
			if err := editSource(c, s, sources); err != nil {
				return err
			}
		}
		return rest.Apply(c, s)
	})
}

func newUnset() *cobra.Command {
	cmd := newCommand("unset APP", "Take settings off an Application's source", "kedge app unset web --parameter image.tag", "kedge app unset web --kustomize-image nginx --nameprefix")
	e := command.NewEdits[source](cmd)
	helm := func(s *source) *v1alpha1.ApplicationSourceHelm {
		return cmp.Or(s.Helm, &v1alpha1.ApplicationSourceHelm{})
	}
	k := func(s *source) *v1alpha1.ApplicationSourceKustomize {
		return cmp.Or(s.Kustomize, &v1alpha1.ApplicationSourceKustomize{})
	}
	each := func(name, usage string, remove func(*source, string)) {
		e.Each(name, usage, func(s *source, value string) error { remove(s, value); return nil })
	}
	each("parameter p", "a Helm parameter's name", func(s *source, name string) {
		helm(s).Parameters = slices.DeleteFunc(helm(s).Parameters, func(p v1alpha1.HelmParameter) bool { return p.Name == name })
	})
	each("values", "a values file", func(s *source, file string) { helm(s).ValueFiles = command.Remove(helm(s).ValueFiles, file) })
	each("kustomize-image", "an image's name", func(s *source, name string) {
		k(s).Images = slices.DeleteFunc(k(s).Images, func(image string) bool { return imageName(image) == imageName(name) })
	})
	each("kustomize-replica", "a workload's name", func(s *source, name string) {
		k(s).Replicas = slices.DeleteFunc(k(s).Replicas, func(r v1alpha1.KustomizeReplica) bool { return r.Name == name })
	})
	each("plugin-env", "a plugin variable's name", func(s *source, name string) {
		if s.Plugin != nil {
			s.Plugin.Env = slices.DeleteFunc(s.Plugin.Env, func(e v1alpha1.EnvEntry) bool { return e.Name == name })
		}
	})
	e.Do("values-literal", "the Helm values in the spec", func(s *source) { helm(s).Values, helm(s).ValuesObject = "", nil })
	e.Do("ignore-missing-value-files", "the skipping of values files", func(s *source) { helm(s).IgnoreMissingValueFiles = false })
	e.Do("pass-credentials", "the sending of credentials to every host", func(s *source) { helm(s).PassCredentials = false })
	e.Do("ignore-missing-components", "the skipping of components", func(s *source) { k(s).IgnoreMissingComponents = false })
	e.Do("nameprefix", "Kustomize's name prefix", func(s *source) { k(s).NamePrefix = "" })
	e.Do("namesuffix", "Kustomize's name suffix", func(s *source) { k(s).NameSuffix = "" })
	e.Do("kustomize-namespace", "Kustomize's namespace", func(s *source) { k(s).Namespace = "" })
	e.Do("kustomize-version", "Kustomize's version", func(s *source) { k(s).Version = "" })
	e.Do("ref", "the source's ref", func(s *source) { s.Ref = "" })
	bindSourceChoice(cmd)
	return changeSpec(cmd, func(c *command.Call, s *spec) error {
		if !e.Given() {
			return errors.New("no flag says what to unset")
		}
		return editSource(c, s, e)
	})
}

func newAddSource() *cobra.Command {
	cmd := newCommand("add-source APP", "Give an Application one more source", "kedge app add-source web --repo https://git.example.com/values.git --ref values")
	edits, rest := bindSourceFlags(cmd), bindSpecFlags(cmd)
	edits.Text("source-name", "the source's name", func(s *source) *string { return &s.Name })
	// The flag exists.
	_ = cmd.MarkFlagRequired("repo")
	return changeSpec(cmd, func(c *command.Call, s *spec) error {
		var added source
		err := errors.Join(edits.Apply(c, &added), rest.Apply(c, s))
		s.Source, s.Sources = nil, append(command.Map(sourcesOf(s), func(s *source) source { return *s }), added)
		return err
	})
}

func newRemoveSource() *cobra.Command {
	cmd := newCommand("remove-source APP", "Take one of several sources away", "kedge app remove-source web --source-position 2")
	bindSourceChoice(cmd)
	var confirmed func(*spec) error
	return changeSpec(command.Asks(cmd), func(c *command.Call, s *spec) error {
		if confirmed != nil {
			// In a newer spec, the position may be another source's.
			return confirmed(s)
		}
		if len(s.Sources) < 2 {
			return errors.New("an Application's only source cannot be removed")
		}
		i, err := chosenSource(c, s)
		if err != nil {
			return err
		}
		seen, gone := *s.DeepCopy(), s.Sources[i]
		s.Sources = slices.Delete(s.Sources, i, i+1)
		confirmed = replaceSpec(seen, *s)
		return c.Confirm("remove source %d (%s %s) of application %s", i+1, gone.RepoURL, cmp.Or(gone.Chart, gone.Path, gone.Ref), named(c))
	})
}

func newEdit() *cobra.Command {
	cmd := newCommand("edit APP", "Change an Application's spec in $KEDGE_EDITOR, $VISUAL or $EDITOR", "kedge app edit web")
	return command.Run(cmd, func(c *command.Call) error {
		app, err := get(c, named(c), "")
		if err != nil {
			return err
		}
		return command.Edit(c, "application '"+app.Name+"'", app.Spec, func(edited spec) error {
			_, err := updateSpec(c, refOf(app), replaceSpec(app.Spec, edited))
			return err
		})
	})
}

// patchJSON takes YAML too, as kubectl does.
func patchJSON(text string) (*string, error) {
	if json.Valid([]byte(text)) {
		return &text, nil
	}
	data, err := manifest.ToJSON([]byte(text), 1)
	if err != nil {
		return nil, fmt.Errorf("--patch: %w", err)
	}
	return new(string(data)), nil
}

func newPatch() *cobra.Command {
	cmd := newCommand("patch APP", "Patch an Application's spec, labels, annotations or finalizers",
		`kedge app patch web --type merge --patch '{"spec": {"source": {"targetRevision": "v2"}}}'`,
		`kedge app patch web --patch '[{"op": "remove", "path": "/spec/syncPolicy"}]'`)
	text := cmd.Flags().String("patch", "", "the patch, as JSON or YAML")
	kind, output := command.Choose(cmd, "type", "", "the patch's kind", "json", "merge"), command.Output(cmd, "yaml", "name")
	_ = cmd.MarkFlagRequired("patch")
	return command.Run(cmd, func(c *command.Call) error {
		patch, err := patchJSON(*text)
		if err != nil {
			return err
		}
		r := named(c)
		app, err := decoded(service(c).Patch(c, &applicationpb.ApplicationPatchRequest{Name: &r.name, AppNamespace: &r.namespace, Patch: patch, PatchType: &kind.Value}))
		if err != nil {
			return err
		}
		return listing.PrintOne(c, output, app)
	})
}
