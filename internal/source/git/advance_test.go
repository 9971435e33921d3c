package git

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kedge-cd/kedge/internal/sandbox/githost"
)

func TestAMovedBranchIsFetchedFromItsFormerTip(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var mu sync.Mutex
	var shallow []bool
	w.front(func(out http.ResponseWriter, req *http.Request) {
		if body := peek(req); strings.Contains(body, "want ") {
			mu.Lock()
			shallow = append(shallow, strings.Contains(body, "deepen "))
			mu.Unlock()
		}
		w.host.ServeHTTP(out, req)
	})
	follow := func(what, content string, want ...bool) {
		t.Helper()
		w.wantFile(w.resolve("main").GetRevision(), "a", content)
		mu.Lock()
		defer mu.Unlock()
		if !slices.Equal(shallow, want) {
			t.Errorf("%s: the fetches were shallow: %v, want %v", what, shallow, want)
		}
		shallow = nil
	}
	old := w.write(files{"a": "old"})
	w.write(files{"a": "1"})
	follow("the first fetch", "1", true)

	w.write(files{"a": "2"})
	w.write(files{"a": "3"})
	follow("a push of two commits", "3", false)

	// The host takes it that the client has all that is older than its commits.
	must(w.repo.Commit(githost.Change{Parent: old, Write: files{"b": "1"}}))
	follow("a force push that brings back a file", "old", false, true)

	w.write(files{"large": noise(1, 2*advanceBytes)})
	must(w.repo.Commit(githost.Change{Delete: []string{"large"}, Write: files{"a": "4"}}))
	follow("much history between the tips", "4", false, true)
}

func TestAFileThatAnAdvanceLacksIsNotTakenForALargeOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.restart(Config{MaxFileSize: 1000})
	old := w.write(files{"a": "old"})
	w.write(files{"a": "new"})
	w.wantFile(w.resolve("main").GetRevision(), "a", "new")
	must(w.repo.Commit(githost.Change{Parent: old, Write: files{"large": noise(1, 2000)}}))
	w.wantFile(w.resolve("main").GetRevision(), "a", "old")
}
