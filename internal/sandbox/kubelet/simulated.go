package kubelet

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

const (
	logAnnotation      = "sandbox.kedge.dev/log"
	previousAnnotation = "sandbox.kedge.dev/previous-log"
	noContainer        = "The sandbox simulates this Pod, so no container writes a log."
)

// Simulate answers for a simulated node, on the port that it returns. A container's log is its Pod's annotation, with
// the container's name for $CONTAINER. Its shell is a Kubelet's.
func Simulate(client kubernetes.Interface) (port int32, stop func()) {
	server := serve(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		changes, err := client.CoreV1().Pods(r.PathValue("namespace")).Watch(r.Context(), metav1.SingleObject(metav1.ObjectMeta{Name: r.PathValue("pod")}))
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		defer changes.Stop()
		annotation, follow := logAnnotation, query.Get("follow") == "true"
		if query.Get("previous") == "true" {
			annotation, follow = previousAnnotation, false
		}
		tail, err := strconv.Atoi(query.Get("tailLines"))
		sent, trim := 0, err == nil
		for change := range changes.ResultChan() {
			pod, ok := change.Object.(*corev1.Pod)
			if !ok {
				return
			}
			text := strings.ReplaceAll(cmp.Or(pod.Annotations[annotation], noContainer), "$CONTAINER", r.PathValue("container"))
			lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
			if trim {
				sent, trim = max(len(lines)-tail, 0), false
			}
			for ; sent < len(lines); sent++ {
				if query.Get("timestamps") == "true" {
					fmt.Fprint(w, pod.CreationTimestamp.Add(time.Duration(sent)*time.Millisecond).UTC().Format(time.RFC3339Nano), " ")
				}
				fmt.Fprintln(w, lines[sent])
			}
			if http.NewResponseController(w).Flush() != nil || !follow || pod.DeletionTimestamp != nil {
				return
			}
		}
	})
	return int32(server.Listener.Addr().(*net.TCPAddr).Port), func() { server.CloseClientConnections(); server.Close() }
}
