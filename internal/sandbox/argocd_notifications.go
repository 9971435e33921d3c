package sandbox

import "slices"

// NewNotifications prepares Argo CD's notifications controller, which is the caller's to start and to kill.
func (a *ArgoCD) NewNotifications() (*Service, error) {
	const name = "argocd-notifications"
	addresses, err := a.reserve(1)
	if err != nil {
		return nil, err
	}
	metrics := addresses[0]
	return &Service{MetricsAddress: metrics, Process: &Process{
		Name: name, path: a.Controller.path, dir: a.Controller.dir, ready: accepting(metrics),
		Args: []string{"--argocd-repo-server=" + a.RepoServer.Address, "--argocd-repo-server-plaintext", "--metrics-port=" + portOf(metrics), "--loglevel=warn"},
		// Of two values of a variable, the last counts.
		Env: append(slices.Clone(a.Controller.Env), "ARGOCD_BINARY_NAME="+name),
	}}, nil
}
