package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/sandbox/port"
)

const (
	nameLabel = "app.kubernetes.io/name"
	syncEvery = 250 * time.Millisecond
)

// Pods stands in for a kubelet: it runs the newest Pod of each name label in a namespace as processes, with that Pod's
// commands, variables, volumes and ServiceAccount. Ports and Services become ports on loopback, and mount paths
// become folders, wherever an argument or a variable names them. Nothing confines the processes.
type Pods struct {
	cluster   *Cluster
	namespace string
	dir       string
	path      []string

	stop func()

	mu        sync.Mutex
	ports     map[string]*port.Reservation
	processes map[string]*Process
	running   map[string]*runningPod
	faults    map[string]error
}

type runningPod struct {
	*corev1.Pod
	processes []*Process
}

// RunPods follows a namespace until Close. Commands are looked for in the folders of path, which stand for the images.
func RunPods(cluster *Cluster, namespace, dir string, path ...string) *Pods {
	p := &Pods{
		cluster: cluster, namespace: namespace, dir: dir, path: path,
		ports: map[string]*port.Reservation{}, processes: map[string]*Process{}, running: map[string]*runningPod{}, faults: map[string]error{},
	}
	ctx, cancel := context.WithCancel(context.Background())
	var loop sync.WaitGroup
	loop.Go(func() {
		for ctx.Err() == nil {
			p.sync(ctx)
			time.Sleep(syncEvery)
		}
	})
	p.stop = func() { cancel(); loop.Wait() }
	return p
}

// Close ends the processes.
func (p *Pods) Close() {
	p.stop()
	for _, process := range p.processes {
		process.Kill()
	}
	for _, reserved := range p.ports {
		reserved.Release()
	}
}

// Running returns the Pods that have been started, by their name label.
func (p *Pods) Running() map[string]*corev1.Pod {
	p.mu.Lock()
	defer p.mu.Unlock()
	pods := map[string]*corev1.Pod{}
	for name, pod := range p.running {
		pods[name] = pod.Pod
	}
	return pods
}

// Faults says what each Pod waits for, and which processes have stopped by themselves.
func (p *Pods) Faults() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	errs := slices.Collect(maps.Values(p.faults))
	for _, pod := range p.running {
		for _, process := range pod.processes {
			errs = append(errs, process.Crashed())
		}
	}
	return errors.Join(errs...)
}

// Address is where a port of the Pods with this name label listens. It is the same for each of them.
func (p *Pods) Address(name string, containerPort int32) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := fmt.Sprint(name, ":", containerPort)
	if p.ports[key] == nil {
		reserved, err := port.Reserve()
		if err != nil {
			return "", err
		}
		p.ports[key] = reserved
	}
	return p.ports[key].Address(), nil
}

// Process is the first container of the Pods with this name label. They share its log.
func (p *Pods) Process(name string) *Process {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.processes[name] == nil {
		p.processes[name] = &Process{Name: name, dir: p.dir}
	}
	return p.processes[name]
}

// Kedge returns the installation that the Pods make up, for its logs and addresses. It is not the caller's to start or close.
func (p *Pods) Kedge() (*Kedge, error) {
	var errs []error
	service := func(name string, api, metrics int32) *Service {
		address, apiErr := p.Address(name, api)
		metricsAddress, metricsErr := p.Address(name, metrics)
		errs = append(errs, apiErr, metricsErr)
		return &Service{Process: p.Process(name), Address: address, MetricsAddress: metricsAddress}
	}
	k := &Kedge{
		RepoServer: service(RepoServer, 8081, 8084), Controller: service(Controller, 8086, 8082), APIServer: service(APIServer, 8080, 8083),
		AppSetController: service(AppSetController, 0, 8087), Dex: service("kedge-dex", 5556, 5558),
		Notifications: service(Notifications, 0, 9001),
		opts:          KedgeOptions{Cluster: p.cluster, Namespace: p.namespace},
	}
	return k, errors.Join(errs...)
}

func (p *Pods) sync(ctx context.Context) {
	list, err := p.cluster.Client.CoreV1().Pods(p.namespace).List(ctx, metav1.ListOptions{LabelSelector: nameLabel})
	if err != nil {
		return
	}
	newest := map[string]*corev1.Pod{}
	for i := range list.Items {
		pod := &list.Items[i]
		name := pod.Labels[nameLabel]
		if other := newest[name]; pod.DeletionTimestamp == nil && (other == nil || other.CreationTimestamp.Before(&pod.CreationTimestamp)) {
			newest[name] = pod
		}
	}
	// Only this goroutine writes the maps, so it may read them without the lock.
	for name, old := range p.running {
		if newest[name] == nil || newest[name].UID != old.UID {
			p.mu.Lock()
			delete(p.running, name)
			p.mu.Unlock()
			for _, process := range old.processes {
				p.report(old.Name+" "+process.Name, process.Stop())
			}
		}
	}
	for name, pod := range newest {
		err := p.mount(ctx, pod)
		if err == nil && p.running[name] == nil {
			err = p.start(ctx, pod)
		}
		if ctx.Err() == nil {
			p.report(name, err)
		}
	}
}

func (p *Pods) report(subject string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if delete(p.faults, subject); err != nil {
		p.faults[subject] = fmt.Errorf("%s: %w", subject, err)
	}
}

func (p *Pods) start(ctx context.Context, pod *corev1.Pod) error {
	name := pod.Labels[nameLabel]
	for _, container := range pod.Spec.InitContainers {
		process := p.Process(name + "-" + container.Name)
		if err := p.prepare(ctx, process, pod, container); err != nil {
			return err
		}
		if err := process.Start(ctx); err != nil {
			return err
		}
		if <-process.current.done; process.current.err != nil {
			return process.Crashed()
		}
	}
	started := &runningPod{Pod: pod}
	for i, container := range pod.Spec.Containers {
		process := p.Process(name)
		if i > 0 {
			process = p.Process(name + "-" + container.Name)
		}
		if err := p.prepare(ctx, process, pod, container); err != nil {
			return err
		}
		started.processes = append(started.processes, process)
	}
	for _, process := range started.processes {
		if err := process.Start(ctx); err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running[name] = started
	return nil
}

func (p *Pods) find(program string) (string, error) {
	if filepath.IsAbs(program) {
		return program, nil
	}
	for _, dir := range p.path {
		if _, err := os.Stat(filepath.Join(dir, program)); err == nil {
			return filepath.Join(dir, program), nil
		}
	}
	return "", fmt.Errorf("no image has the program %s", program)
}
