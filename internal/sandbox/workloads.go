package sandbox

import (
	"context"
	_ "embed"
	"runtime"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/sandbox/kubelet"
	"github.com/kedge-cd/kedge/internal/sandbox/tools"
)

// NodeName is the name of a cluster's only node.
const NodeName = "node"

//go:embed stages.yaml
var stages []byte

// startWorkloads starts what makes Pods appear, run and go.
func (c *Cluster) startWorkloads(ctx context.Context) error {
	if err := c.writeFiles(map[string][]byte{"stages.yaml": stages}); err != nil {
		return err
	}
	node := readyNode()
	node.Status.DaemonEndpoints.KubeletEndpoint.Port, c.stopKubelet = kubelet.Simulate(c.Client)
	if _, err := c.Client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil {
		return err
	}
	common := []string{
		"--kubeconfig=" + c.Kubeconfig, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=2000",
	}
	manager := &Process{Name: "kube-controller-manager", Args: append([]string{
		// The node sends no heartbeats, and must not be declared dead for it.
		"--controllers=*,-node-lifecycle-controller", "--root-ca-file=ca.crt", "--service-account-private-key-file=server.key",
		// Its default is a system folder, which it would create.
		"--flex-volume-plugin-dir=volume-plugins",
	}, common...)}
	scheduler := &Process{Name: "kube-scheduler", Args: common}
	kwok := &Process{Name: "kwok", Args: []string{
		"--kubeconfig=" + c.Kubeconfig, "--config=stages.yaml", "--manage-all-nodes", "--cidr=10.244.0.0/16",
	}}

	var err error
	for _, p := range []*Process{manager, scheduler} {
		if p.path, err = (tools.Cache{}).Kubernetes(ctx, p.Name); err != nil {
			return err
		}
	}
	if kwok.path, err = (tools.Cache{}).Kwok(ctx); err != nil {
		return err
	}
	// They exit if the API server goes while they start, and after a later outage they would back off for up to a minute.
	c.APIServer.clients = []*Process{manager, scheduler, kwok}
	for _, p := range c.APIServer.clients {
		if err := c.start(ctx, p); err != nil {
			return err
		}
	}
	// They all catch up with whatever is created meanwhile, so there is nothing to wait for.
	return nil
}

func readyNode() *corev1.Node {
	room := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("1000"),
		corev1.ResourceMemory:           resource.MustParse("4Ti"),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Ti"),
		corev1.ResourcePods:             resource.MustParse("50000"),
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: NodeName, Labels: map[string]string{
			corev1.LabelHostname: NodeName, corev1.LabelOSStable: "linux", corev1.LabelArchStable: runtime.GOARCH,
		}},
		Status: corev1.NodeStatus{
			Capacity:    room,
			Allocatable: room,
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "Simulated"}},
			Addresses:   []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
		},
	}
}
