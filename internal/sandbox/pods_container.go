package sandbox

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// prepare gives a process the command line and the variables of a container.
func (p *Pods) prepare(ctx context.Context, process *Process, pod *corev1.Pod, container corev1.Container) error {
	env, err := p.environment(ctx, pod, container)
	if err != nil {
		return err
	}
	words := slices.Concat(container.Command, container.Args)
	for i := range words {
		for _, variable := range env {
			name, value, _ := strings.Cut(variable, "=")
			words[i] = strings.ReplaceAll(words[i], "$("+name+")", value)
		}
		if words[i], err = p.translate(ctx, pod, container, words[i]); err != nil {
			return err
		}
	}
	if words[0] == "redis-server" {
		words = append(words, "--bind", "127.0.0.1")
	}
	process.Args, process.Env = words[1:], env
	process.path, err = p.find(words[0])
	return err
}

func (p *Pods) environment(ctx context.Context, pod *corev1.Pod, container corev1.Container) ([]string, error) {
	// A container with no volume at /tmp has nowhere to write.
	tmp, mounted := p.hostPath(pod, container, "/tmp")
	if !mounted {
		tmp = "/dev/null"
	}
	env := []string{"PATH=" + strings.Join(p.path, ":"), "HOME=" + tmp, "TMPDIR=" + tmp}
	if wanted := pod.Spec.AutomountServiceAccountToken; wanted == nil || *wanted {
		kubeconfig, err := p.accountKubeconfig(ctx, pod)
		if err != nil {
			return nil, err
		}
		env = append(env, "KUBECONFIG="+kubeconfig)
	}
	for _, variable := range container.Env {
		value, _ := p.hostPath(pod, container, variable.Value)
		if from := variable.ValueFrom; from != nil {
			ref := from.SecretKeyRef
			if ref == nil {
				return nil, fmt.Errorf("%s: the sandbox takes variables from Secrets only", variable.Name)
			}
			data, err := p.secretData(ctx, ref.Name, ref.Optional)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", variable.Name, err)
			}
			value = string(data[ref.Key])
		}
		env = append(env, variable.Name+"="+value)
	}
	return env, nil
}

func (p *Pods) accountKubeconfig(ctx context.Context, pod *corev1.Pod) (string, error) {
	account := pod.Spec.ServiceAccountName
	issued, err := p.cluster.Client.CoreV1().ServiceAccounts(p.namespace).CreateToken(ctx, account, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	path := filepath.Join(p.dir, pod.Name+".kubeconfig")
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{account: {Server: p.cluster.Config.Host, CertificateAuthorityData: p.cluster.ca.certPEM}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{account: {Token: issued.Status.Token}},
		Contexts:       map[string]*clientcmdapi.Context{account: {Cluster: account, AuthInfo: account}},
		CurrentContext: account,
	}, path)
}

// hostPath says where a path of the container lies, if it is in a volume.
func (p *Pods) hostPath(pod *corev1.Pod, container corev1.Container, path string) (_ string, mounted bool) {
	for _, mount := range container.VolumeMounts {
		if rest, below := strings.CutPrefix(path+"/", mount.MountPath+"/"); below {
			return filepath.Join(p.volumeDir(pod, mount.Name), rest), true
		}
	}
	return path, false
}

var (
	flagPrefix  = regexp.MustCompile(`^--[a-z-]+=`)
	hostAndPort = regexp.MustCompile(`^([a-z0-9-]*):(\d+)$`)
)

// translate rewrites a word of the command line that is, or whose value is, a path, a port or a Service's address.
func (p *Pods) translate(ctx context.Context, pod *corev1.Pod, container corev1.Container, word string) (string, error) {
	flag := flagPrefix.FindString(word)
	value := word[len(flag):]
	if strings.HasPrefix(value, "/") {
		path, mounted := p.hostPath(pod, container, value)
		if !mounted {
			return "", fmt.Errorf("%s is in none of the volumes of %s", word, container.Name)
		}
		return flag + path, nil
	}
	for _, declared := range container.Ports {
		if number := strconv.Itoa(int(declared.ContainerPort)); value == number || value == ":"+number {
			address, err := p.Address(pod.Labels[nameLabel], declared.ContainerPort)
			if err == nil && value == number {
				_, address, err = net.SplitHostPort(address)
			}
			return flag + address, err
		}
	}
	match := hostAndPort.FindStringSubmatch(value)
	if match == nil {
		return word, nil
	}
	address, err := p.serviceAddress(ctx, pod, match[1], match[2])
	if err != nil {
		return "", fmt.Errorf("%s: %w", word, err)
	}
	return flag + address, nil
}

// serviceAddress follows a Service to the port of its Deployment, if the NetworkPolicies let the caller through.
func (p *Pods) serviceAddress(ctx context.Context, caller *corev1.Pod, name, number string) (string, error) {
	service, err := p.cluster.Client.CoreV1().Services(p.namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	deployments, err := p.cluster.Client.AppsV1().Deployments(p.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}
	policies, err := p.cluster.Client.NetworkingV1().NetworkPolicies(p.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return strconv.Itoa(int(port.Port)) == number })
	for _, deployment := range deployments.Items {
		target := deployment.Spec.Template
		if i < 0 || !labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(target.Labels)) {
			continue
		}
		for _, port := range target.Spec.Containers[0].Ports {
			if port.Name != service.Spec.Ports[i].TargetPort.StrVal {
				continue
			}
			if !Admits(policies.Items, caller.Labels, target.Labels, port.ContainerPort) {
				return "", fmt.Errorf("no NetworkPolicy lets %s through", caller.Name)
			}
			return p.Address(target.Labels[nameLabel], port.ContainerPort)
		}
	}
	return "", fmt.Errorf("the Service %s leads to no port", name)
}

// Admits reports whether NetworkPolicies let a Pod connect to another in the same namespace. Each is given by its labels.
func Admits(policies []networkingv1.NetworkPolicy, from, to map[string]string, port int32) bool {
	matches := func(selector *metav1.LabelSelector, set map[string]string) bool {
		compiled, err := metav1.LabelSelectorAsSelector(selector)
		return err == nil && compiled.Matches(labels.Set(set))
	}
	isolated := false
	for _, policy := range policies {
		if !matches(&policy.Spec.PodSelector, to) {
			continue
		}
		isolated = true
		for _, rule := range policy.Spec.Ingress {
			open := len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, func(p networkingv1.NetworkPolicyPort) bool { return p.Port.IntVal == port })
			if open && (len(rule.From) == 0 || slices.ContainsFunc(rule.From, func(peer networkingv1.NetworkPolicyPeer) bool {
				return peer.PodSelector == nil && peer.NamespaceSelector != nil || matches(peer.PodSelector, from)
			})) {
				return true
			}
		}
	}
	return !isolated
}
