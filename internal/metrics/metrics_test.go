package metrics

import (
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
)

func wantPage(t *testing.T, collector prometheus.Collector, page string) {
	t.Helper()
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector)
	if err := testutil.GatherAndCompare(registry, strings.NewReader(page)); err != nil {
		t.Error(err)
	}
}

func TestAnyKeysAndValuesGiveAValidPage(t *testing.T) {
	labels := NewLabels("x_labels", "X.", []string{"a.b", "a-b", " team ", "", "a.b"}, "name")
	wantPage(t, Collector(func(s *Scrape) {
		labels.Add(s, map[string]string{"a.b": "first", "a-b": "second"}, "odd\xff\"\n")
		NewLabels("y_labels", "Y.", nil, "name").Add(s, map[string]string{"a": "b"}, "unseen")
	}), "# HELP x_labels X.\n# TYPE x_labels gauge\n"+`x_labels{label_a_b="first",label_team="",name="odd�\"\n"} 1`+"\n")
}

func newRecent() *Recent[prometheus.Counter] {
	return NewRecent(nil, prometheus.NewCounterVec(prometheus.CounterOpts{Name: "x_total", Help: "X."}, []string{"repo", "revision"}))
}

func TestARepositoryThatIsNoLongerAskedLosesItsSeries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRecent()
		r.With("https://old.test/a", "main").Inc()
		for range 2 {
			r.With("https://me:secret@used.test/a?sig=secret", "main").Inc()
			time.Sleep(keepFor - time.Minute)
		}
		wantPage(t, r, "# HELP x_total X.\n# TYPE x_total counter\n"+`x_total{repo="https://***@used.test/a?***",revision="main"} 2`+"\n")
	})
}

func TestSeriesPastTheLimitShareOne(t *testing.T) {
	r := newRecent()
	for i := range maxRecent + 3 {
		r.With("https://host.test/a", strconv.Itoa(i)+"\xff").Inc()
	}
	if series, shared := testutil.CollectAndCount(r), testutil.ToFloat64(r.With(overflow, overflow)); series != maxRecent+1 || shared != 3 {
		t.Errorf("%d series, and %v in the shared one", series, shared)
	}
}
