// Package projects has the commands for AppProjects.
package projects

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/pkg/api/convert"
	"github.com/kedge-cd/kedge/pkg/api/projectpb"
	"github.com/kedge-cd/kedge/pkg/api/v1alpha1pb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

type (
	project = v1alpha1.AppProject
	spec    = v1alpha1.AppProjectSpec
)

// Command returns kedge proj.
func Command() *cobra.Command {
	return command.Group("proj project projects", "Manage projects", slices.Concat(
		[]*cobra.Command{newList(), newGet(), newCreate(), newSet(), newEdit(), newDelete(), newEvents(), newLinks(), newRoles(), newWindows(), newIntegrity()},
		listCommands(), kindCommands())...)
}

func service(c *command.Call) projectpb.ProjectServiceClient {
	return projectpb.NewProjectServiceClient(c)
}

func decoded(message *v1alpha1pb.AppProject, err error) (*project, error) {
	if err != nil {
		return nil, err
	}
	p, err := convert.Object[project](message)
	if err == nil {
		p.APIVersion, p.Kind = v1alpha1.GroupVersion.String(), v1alpha1.AppProjectKind
	}
	return p, err
}

// get reads the project of the first argument.
func get(c *command.Call) (*project, error) {
	p, err := decoded(service(c).Get(c, &projectpb.ProjectQuery{Name: c.Args[0]}))
	if err != nil {
		return nil, fmt.Errorf("project %s: %w", c.Args[0], err)
	}
	return p, nil
}

// save fails with Aborted if the project has changed since it was read.
func save(c *command.Call, p *project) error {
	_, err := service(c).Update(c, &projectpb.ProjectUpdateRequest{Project: convert.Message[*v1alpha1pb.AppProject](p)})
	return err
}

// change makes a command that edits a project's spec. If somebody else writes first, the edit is made again on theirs.
func change(cmd *cobra.Command, edit func(*command.Call, *spec) error) *cobra.Command {
	return command.Run(cmd, func(c *command.Call) error {
		outcome := "updated"
		err := command.Persist(func() error {
			p, err := get(c)
			if err != nil {
				return err
			}
			before := p.Spec.DeepCopy()
			if err := edit(c, &p.Spec); err != nil {
				return err
			}
			if equality.Semantic.DeepEqual(before, &p.Spec) {
				outcome = "unchanged"
				return nil
			}
			return save(c, p)
		})
		if err == nil {
			c.Out.Line("project '", c.Args[0], "' ", outcome)
		}
		return err
	})
}

func newCreate() *cobra.Command {
	cmd := command.New("create [NAME]", "Create a project from flags, or those of a file\n\nFlags change what a file says.",
		"kedge proj create shop --src https://git.example.com/shop.git --dest https://kubernetes.default.svc,shop", "kedge proj create --file shop.yaml --upsert")
	edits := bindSpecFlags(cmd)
	file := cmd.Flags().StringP("file", "f", "", "a `FILE` or URL of AppProjects, or - for standard input")
	upsert := cmd.Flags().Bool("upsert", false, "replace one that exists and differs")
	return command.Run(cmd, func(c *command.Call) (err error) {
		all := []*project{{}}
		if *file != "" {
			if all, err = command.ReadObjects[project](c, *file, v1alpha1.AppProjectKind); err != nil {
				return err
			}
		}
		for _, p := range all {
			if p.Name = cmp.Or(p.Name, c.Arg(0)); p.Name == "" {
				return errors.New("the project needs a name: give it as the argument, or in --file")
			}
			if p.Name != cmp.Or(c.Arg(0), p.Name) {
				return fmt.Errorf("the file has the project %q, not %q", p.Name, c.Args[0])
			}
			if err := edits.Apply(c, &p.Spec); err != nil {
				return err
			}
		}
		for _, p := range all {
			if _, err := service(c).Create(c, &projectpb.ProjectCreateRequest{Project: convert.Message[*v1alpha1pb.AppProject](p), Upsert: *upsert}); err != nil {
				return fmt.Errorf("create project %s: %w", p.Name, err)
			}
			c.Out.Line("project '", p.Name, "' stored")
		}
		return nil
	})
}

func newSet() *cobra.Command {
	cmd := command.New("set PROJECT", "Replace parts of a project's spec", "kedge proj set shop --description 'The web shop' --orphaned-resources")
	edits := bindSpecFlags(cmd)
	return change(cmd, func(c *command.Call, s *spec) error {
		if !edits.Given() {
			return errors.New("no flag says what to set")
		}
		return edits.Apply(c, s)
	})
}

func newEdit() *cobra.Command {
	cmd := command.New("edit PROJECT", "Change a project's spec in $KEDGE_EDITOR, $VISUAL or $EDITOR", "kedge proj edit shop")
	return command.Run(cmd, func(c *command.Call) error {
		p, err := get(c)
		if err != nil {
			return err
		}
		return command.Edit(c, "project '"+p.Name+"'", p.Spec, func(edited spec) error {
			p.Spec = edited
			return save(c, p)
		})
	})
}

func newDelete() *cobra.Command {
	cmd := command.New("delete PROJECT...", "Delete projects that have no Applications", "kedge proj delete shop")
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		if err := c.Confirm("delete project %s", strings.Join(c.Args, ", ")); err != nil {
			return err
		}
		for _, name := range c.Args {
			if _, err := service(c).Delete(c, &projectpb.ProjectQuery{Name: name}); err != nil {
				return fmt.Errorf("delete project %s: %w", name, err)
			}
			c.Out.Line("project '", name, "' deleted")
		}
		return nil
	})
}
