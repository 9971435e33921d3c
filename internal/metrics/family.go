// Package metrics has the kinds of Prometheus series that Kedge needs and the client library lacks: those of objects
// that come and go, and those of repositories that users name.
package metrics

import (
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
)

// Family is a metric whose series are read off the present state at each scrape. They cost no memory in between, and
// go with what they describe.
type Family struct {
	desc    *prometheus.Desc
	counter bool
	labels  []string
	// sorted has the positions of labels in the order of their names, which the registry expects.
	sorted []int
}

// Gauge describes a family of gauges.
func Gauge(name, help string, labels ...string) *Family {
	f := &Family{desc: prometheus.NewDesc(name, help, labels, nil), labels: labels}
	for _, label := range slices.Sorted(slices.Values(labels)) {
		f.sorted = append(f.sorted, slices.Index(labels, label))
	}
	return f
}

// Counter describes a family of counters.
func Counter(name, help string, labels ...string) *Family {
	f := Gauge(name, help, labels...)
	f.counter = true
	return f
}

// Collector reports series when it is scraped.
type Collector func(*Scrape)

// Describe implements prometheus.Collector.
func (Collector) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (c Collector) Collect(out chan<- prometheus.Metric) {
	c(&Scrape{Out: out, pairs: map[[2]string]*dto.LabelPair{}})
}

// Scrape takes the series of one scrape.
type Scrape struct {
	Out chan<- prometheus.Metric
	// pairs are shared between series: they would be most of a scrape's memory.
	pairs map[[2]string]*dto.LabelPair
}

// Add reports a series, with a value for each of the family's labels.
func (s *Scrape) Add(f *Family, value float64, labels ...string) {
	pairs := make([]*dto.LabelPair, len(f.sorted))
	for i, at := range f.sorted {
		key := [2]string{f.labels[at], labels[at]}
		if pairs[i] = s.pairs[key]; pairs[i] == nil {
			pairs[i] = &dto.LabelPair{Name: &f.labels[at], Value: new(Text(labels[at]))}
			s.pairs[key] = pairs[i]
		}
	}
	s.Out <- &series{family: f, value: value, pairs: pairs}
}

// Text makes any bytes a valid value of a label.
func Text(value string) string { return strings.ToValidUTF8(value, "\uFFFD") }

// Bool is 1 for true.
func Bool(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

type series struct {
	family *Family
	value  float64
	pairs  []*dto.LabelPair
}

func (s *series) Desc() *prometheus.Desc { return s.family.desc }

func (s *series) Write(out *dto.Metric) error {
	if out.Label = s.pairs; s.family.counter {
		out.Counter = &dto.Counter{Value: &s.value}
	} else {
		out.Gauge = &dto.Gauge{Value: &s.value}
	}
	return nil
}

// Labels is a family that shows chosen Kubernetes labels of objects, each as label_NAME.
type Labels struct {
	family *Family
	keys   []string
}

var notInNames = regexp.MustCompile(`[^a-zA-Z0-9_]`)

// NewLabels describes the family. identity names the labels that tell objects apart. Of keys that would get one name,
// such as a.b and a-b, the first is shown.
func NewLabels(name, help string, keys []string, identity ...string) *Labels {
	l, names := &Labels{}, slices.Clone(identity)
	for _, key := range keys {
		key = strings.TrimSpace(key)
		if label := "label_" + notInNames.ReplaceAllString(key, "_"); key != "" && !slices.Contains(names, label) {
			l.keys, names = append(l.keys, key), append(names, label)
		}
	}
	l.family = Gauge(name, help, names...)
	return l
}

// Add reports one object, unless no key was chosen.
func (l *Labels) Add(s *Scrape, labels map[string]string, identity ...string) {
	if len(l.keys) == 0 {
		return
	}
	values := slices.Clone(identity)
	for _, key := range l.keys {
		values = append(values, labels[key])
	}
	s.Add(l.family, 1, values...)
}
