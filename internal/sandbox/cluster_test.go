package sandbox

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const workloads = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: registry.example.test/web}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: good}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: job, image: registry.example.test/job}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: bad}
spec:
  backoffLimit: 0
  template:
    metadata: {annotations: {sandbox.kedge.dev/exit-code: "3"}}
    spec: {restartPolicy: Never, containers: [{name: job, image: registry.example.test/job}]}
`

func TestClusterRunsWorkloads(t *testing.T) {
	cluster, err := StartCluster(t.Context(), t.TempDir(), ClusterOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()
	kubectl := func(kubeconfig, input, args string) {
		t.Helper()
		if _, err := cluster.Kubectl(t.Context(), kubeconfig, input, strings.Fields(args)...); err != nil {
			t.Fatal(err, cluster.Crashed(), cluster.processes[len(cluster.processes)-1].LogTail(20))
		}
	}
	// The outage comes while the controllers are still starting.
	cluster.APIServer.Kill()
	for _, p := range cluster.processes[1:] {
		if p.PID() != 0 || p.Crashed() != nil {
			t.Errorf("%s did not end with the API server: %v", p.Name, p.Crashed())
		}
	}
	if err := cluster.APIServer.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	kubectl(cluster.Kubeconfig, workloads, "apply -f -")
	kubectl(cluster.Kubeconfig, "", "wait --timeout=120s --for=condition=Available deployment/web")
	kubectl(cluster.Kubeconfig, "", "wait --timeout=120s --for=condition=Complete job/good")
	kubectl(cluster.Kubeconfig, "", "wait --timeout=120s --for=condition=Failed job/bad")
	kubectl(cluster.Kubeconfig, "", "annotate pods --all sandbox.kedge.dev/log=hello")
	if log, err := cluster.Kubectl(t.Context(), cluster.Kubeconfig, "", "logs", "deployment/web"); err != nil || !strings.Contains(log, "hello") {
		t.Errorf("the log is %q: %v", log, err)
	}
	kubectl(cluster.Kubeconfig, "", "delete --timeout=120s --cascade=foreground deployment/web")

	t.Run("only Kedge's writes are recorded", func(t *testing.T) {
		kedge, err := cluster.UserKubeconfig("default", "one", adminGroup, kedgeGroup)
		if err != nil {
			t.Fatal(err)
		}
		asked := time.Now()
		kubectl(kedge, "", "create configmap settings")
		var got []Write
		eventually(t, "the write is recorded", func() bool { got, err = cluster.Writes(); return err != nil || len(got) > 0 })
		want := []Write{{User: "one", Verb: "create", Resource: "configmaps", Namespace: "default", Name: "settings", Code: 201, Time: asked}}
		if diff := cmp.Diff(want, got, cmpopts.EquateApproxTime(time.Since(asked))); diff != "" {
			t.Error(err, diff)
		}
	})
}
