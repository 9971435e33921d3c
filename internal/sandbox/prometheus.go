package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"github.com/kedge-cd/kedge/internal/sandbox/port"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

// Prometheus is a real server that scrapes services several times a second.
type Prometheus struct {
	*Process
	port *port.Reservation
}

// StartPrometheus starts it with a rule file, and with its data and log in dir. Each service is a job of its own name.
func StartPrometheus(ctx context.Context, dir, rules string, services ...*Service) (*Prometheus, error) {
	path, err := tools.Cache{}.Prometheus(ctx)
	if err != nil {
		return nil, err
	}
	type fields = map[string]any
	var jobs []fields
	for _, s := range services {
		jobs = append(jobs, fields{"job_name": s.Name, "static_configs": []fields{{"targets": []string{s.MetricsAddress}}}})
	}
	config, err := json.Marshal(fields{"global": fields{"scrape_interval": "500ms"}, "rule_files": []string{rules}, "scrape_configs": jobs})
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "prometheus.yaml"), config, 0o600)
	}
	if err != nil {
		return nil, err
	}
	reserved, err := port.Reserve()
	if err != nil {
		return nil, err
	}
	p := &Prometheus{port: reserved, Process: &Process{
		Name: "prometheus", path: path, dir: dir,
		Args: []string{"--config.file=prometheus.yaml", "--storage.tsdb.path=prometheus", "--web.listen-address=" + reserved.Address()},
	}}
	p.ready = func(ctx context.Context) error {
		_, err := p.Query(ctx, "up")
		return err
	}
	if err := p.Start(ctx); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Query evaluates PromQL now, and returns the labels of each series of the result.
func (p *Prometheus) Query(ctx context.Context, query string) ([]map[string]string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+p.port.Address()+"/api/v1/query?query="+url.QueryEscape(query), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Error string
		Data  struct {
			Result []struct{ Metric map[string]string }
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("evaluate %s: %s %s", query, response.Status, answer.Error)
	}
	var series []map[string]string
	for _, result := range answer.Data.Result {
		series = append(series, result.Metric)
	}
	return series, nil
}

// Close ends Prometheus for good.
func (p *Prometheus) Close() {
	p.Kill()
	p.port.Release()
}
