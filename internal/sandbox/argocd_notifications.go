package sandbox

import (
	"slices"

	"github.com/kedge-cd/kedge/internal/sandbox/port"
)

// NewNotifications prepares Argo CD's notifications controller, which is the caller's to start and to kill.
func (a *ArgoCD) NewNotifications() (*Service, error) {
	const name = "argocd-notifications"
	reserved, err := port.Reserve()
	if err != nil {
		return nil, err
	}
	a.ports = append(a.ports, reserved)
	metrics := reserved.Address()
	return &Service{MetricsAddress: metrics, Process: &Process{
		Name: name, path: a.Controller.path, dir: a.Controller.dir, ready: accepting(metrics),
		Args: []string{"--argocd-repo-server=" + a.RepoServer.Address, "--argocd-repo-server-plaintext", "--metrics-port=" + portOf(metrics), "--loglevel=warn"},
		// Of two values of a variable, the last counts.
		Env: append(slices.Clone(a.Controller.Env), "ARGOCD_BINARY_NAME="+name),
	}}, nil
}
