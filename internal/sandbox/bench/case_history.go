package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

const (
	historyCommits = 20_000
	historyFiles   = 50_000
	// noise is how much two runs of the same work may differ.
	noise = 1.25
)

// historyCase sets a repository with a long history beside one with the same number of files and none, and a small one.
func (b *bench) historyCase(ctx context.Context) (found finding, _ error) {
	err := b.withKedge(ctx, "history", func(e *engine) error {
		var all []*app
		var results [3]struct {
			figures
			bytes int64
		}
		for i, shape := range []struct {
			name           string
			files, commits int
		}{{"small", 0, 1}, {"flat", historyFiles, 1}, {"deep", historyFiles, historyCommits}} {
			progress("A repository with %d more files, and %d commits", shape.files, shape.commits)
			repo, err := e.git.Create("bench/" + shape.name)
			if err == nil {
				err = addBallast(ctx, repo, shape.files, shape.commits)
			}
			if err != nil {
				return err
			}
			load, err := commitWorkload(repo, newApps(shape.name, pushes))
			if err != nil {
				return err
			}
			all = append(all, load.apps...)
			r := &results[i]
			if err := e.profiles.during(ctx, shape.name+"-first", func() error { return e.bootstrap(ctx, load, &r.figures) }); err != nil {
				return err
			}
			r.bytes = repo.Requests().BytesSent
			if err := e.profiles.during(ctx, shape.name+"-push", func() error { return e.pushes(ctx, load, &r.figures) }); err != nil {
				return err
			}
		}
		small, flat, deep := results[0], results[1], results[2]
		met := near(deep.bootstrap, flat.bootstrap) && near(deep.bytes, flat.bytes) && near(deep.pushCPU, small.pushCPU) && near(deep.push, small.push)
		found = finding{met, fmt.Sprintf(
			"The first sync took %s and fetched %s; with no history, %s and %s. A push took %s and %s of CPU; in a small repository, %s and %s.",
			duration(deep.bootstrap), size(deep.bytes), duration(flat.bootstrap), size(flat.bytes),
			duration(deep.push), duration(deep.pushCPU), duration(small.push), duration(small.pushCPU))}
		return e.verify(ctx, all)
	})
	return found, err
}

func near[T ~int64](a, b T) bool { return float64(a) < noise*float64(b) }

// addBallast commits files that no Application reads, and then changes one with each further commit.
func addBallast(ctx context.Context, repo *githost.Repo, files, commits int) error {
	var stream bytes.Buffer
	write := func(file, version int) {
		content := strings.Repeat(fmt.Sprintf("file %d, version %d\n", file, version), 20)
		fmt.Fprintf(&stream, "M 100644 inline src/%d/%d/%d.txt\ndata %d\n%s\n", file/1000, file/50%20, file, len(content), content)
	}
	for commit := range commits {
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter Kedge sandbox <sandbox@kedge.invalid> %d +0000\ndata 7\nChange\n",
			githost.DefaultBranch, 1_600_000_000+commit)
		if commit > 0 {
			write(commit*7919%files, commit)
			continue
		}
		for file := range files {
			write(file, 0)
		}
	}
	cmd := exec.CommandContext(ctx, "git", "fast-import", "--quiet")
	cmd.Dir, cmd.Env, cmd.Stdin = repo.Dir(), githost.Env(), &stream
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git fast-import: %w: %s", err, out)
	}
	// A host keeps its repositories packed.
	_, err := repo.Git("repack", "-adq")
	return err
}
