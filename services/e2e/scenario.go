package e2e

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

// scenario is a folder's scenario.yaml. docs/development.md describes the keys.
type scenario struct {
	Clusters map[string]map[string]string `json:"clusters"`
	Settings map[string]string            `json:"settings"`
	// ArgoCDSettings are what Argo CD needs and Kedge must do without, so they are never used.
	ArgoCDSettings map[string]string `json:"argocdSettings"`
	Steps          []step            `json:"steps"`
}

type step struct {
	Name    string      `json:"name"`
	Only    string      `json:"only"`
	Cluster string      `json:"cluster"`
	Apply   string      `json:"apply"`
	Kubectl []string    `json:"kubectl"`
	Commit  *commit     `json:"commit"`
	Expect  Expectation `json:"expect"`
	Within  float64     `json:"within"`
	Stays   float64     `json:"stays"`
}

type commit struct {
	Repo   string            `json:"repo"`
	Write  map[string]string `json:"write"`
	From   string            `json:"from"`
	Delete []string          `json:"delete"`
}

func loadScenario(dir, gitURL string) (*scenario, error) {
	path := filepath.Join(dir, "scenario.yaml")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s := &scenario{}
	if err := yaml.UnmarshalStrict(bytes.ReplaceAll(text, []byte(githost.Placeholder), []byte(gitURL)), s); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(s.Steps) == 0 {
		return nil, fmt.Errorf("%s has no steps", path)
	}
	for i, step := range s.Steps {
		if err := step.validate(); err != nil {
			return nil, fmt.Errorf("%s: step %d (%s): %w", path, i+1, step.Name, err)
		}
	}
	return s, nil
}

func (s step) validate() error {
	switch {
	case s.Name == "":
		return errors.New("it has no name")
	case !slices.Contains([]string{"", "kedge", "argocd"}, s.Only):
		return fmt.Errorf("only is %q: use kedge or argocd", s.Only)
	case s.Commit != nil && s.Commit.Repo == "":
		return errors.New("its commit names no repo")
	}
	_, err := s.Expect.checks()
	return err
}

// afterCommit, if set, follows each step that has committed to a repository.
var afterCommit func(e *Env, s *scenario, repo string)

// Play plays a scenario folder on clusters of its own, each step as a subtest, up to the first that fails.
func Play(t *testing.T, dir string) {
	t.Helper()
	e := New(t, Options{OwnCluster: true, Stopped: true, Settings: map[string]string{"kustomize.buildOptions": "--enable-helm"}})
	s, err := loadScenario(dir, e.Git.URL())
	e.Must(err)
	e.Must(e.Configure(t.Context(), s.Settings))
	for _, name := range slices.Sorted(maps.Keys(s.Clusters)) {
		e.AddCluster(name, s.Clusters[name])
	}
	e.Must(e.Git.Seed(filepath.Join(dir, "repos")))
	e.Start()

	for _, step := range s.Steps {
		if step.Only != "argocd" && !t.Run(step.Name, func(t *testing.T) {
			e.In(t).play(dir, step)
			if step.Commit != nil && afterCommit != nil {
				afterCommit(e.In(t), s, step.Commit.Repo)
			}
		}) {
			return
		}
	}
}

func (e *Env) play(dir string, s step) {
	target := e.On(cmp.Or(s.Cluster, InCluster))
	if s.Apply != "" {
		manifests, err := os.ReadFile(filepath.Join(dir, s.Apply))
		e.Must(err)
		target.Apply(string(manifests))
	}
	if len(s.Kubectl) > 0 {
		target.Kubectl(s.Kubectl...)
	}
	if c := s.Commit; c != nil {
		change := githost.Change{Message: s.Name, Write: c.Write, Delete: c.Delete}
		if c.From != "" {
			change.From = filepath.Join(dir, c.From)
		}
		repo := e.Git.Repo(c.Repo)
		if repo == nil {
			var err error
			repo, err = e.Git.Create(c.Repo)
			e.Must(err)
			change.NoWebhook = true
		}
		e.Push(repo, change)
	}
	e.Must(e.expect(s.Expect, cmp.Or(seconds(s.Within), DefaultWithin), seconds(s.Stays)))
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
