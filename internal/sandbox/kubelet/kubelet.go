// Package kubelet stands in for a node's logs and exec, which simulated nodes lack. A real API server calls it, on loopback.
package kubelet

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/client-go/kubernetes"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// NodeName is what a Pod's nodeName must be.
const NodeName = "stand-in"

// Kubelet has the logs that it is given. Its containers have one shell, "sh", which answers each line with
// "POD said LINE", and ends at the line "exit".
type Kubelet struct {
	mu   sync.Mutex
	logs map[string][]string
	// grown is closed at the next line.
	grown chan struct{}
}

// Start registers a node for the length of a test. The cluster must be light: kwok would take the node over.
func Start(t testing.TB, client kubernetes.Interface) *Kubelet {
	t.Helper()
	k := &Kubelet{logs: map[string][]string{}, grown: make(chan struct{})}
	server := serve(k.serveLogs)
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	address := server.Listener.Addr().(*net.TCPAddr)
	_, err := client.CoreV1().Nodes().Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: NodeName}, Status: corev1.NodeStatus{
		Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address.IP.String()}},
		DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(address.Port)}},
	}}, metav1.CreateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func serve(logs http.HandlerFunc) *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("/containerLogs/{namespace}/{pod}/{container}", logs)
	mux.HandleFunc("/exec/{namespace}/{pod}/{container}", serveExec)
	return httptest.NewTLSServer(mux)
}

// Log adds a line to a Pod's log.
func (k *Kubelet) Log(pod string, at time.Time, text string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.logs[pod] = append(k.logs[pod], at.UTC().Format(time.RFC3339Nano)+" "+text)
	close(k.grown)
	k.grown = make(chan struct{})
}

func (k *Kubelet) serveLogs(w http.ResponseWriter, r *http.Request) {
	tail, err := strconv.Atoi(r.URL.Query().Get("tailLines"))
	for sent, trim := 0, err == nil; ; trim = false {
		k.mu.Lock()
		lines, grown := k.logs[r.PathValue("pod")], k.grown
		k.mu.Unlock()
		if trim {
			sent = max(len(lines)-tail, 0)
		}
		for ; sent < len(lines); sent++ {
			fmt.Fprintln(w, lines[sent])
		}
		if http.NewResponseController(w).Flush() != nil || r.URL.Query().Get("follow") != "true" {
			return
		}
		select {
		case <-grown:
		case <-r.Context().Done():
			return
		}
	}
}

func serveExec(w http.ResponseWriter, r *http.Request) {
	if _, err := httpstream.Handshake(r, w, []string{remotecommand.StreamProtocolV4Name}); err != nil {
		return
	}
	// With a TTY they are error, stdin, stdout and resize.
	opened := make(chan httpstream.Stream, 4)
	conn := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
		go func() { <-replied; opened <- stream }()
		return nil
	})
	if conn == nil {
		return
	}
	defer conn.Close()
	streams := map[string]httpstream.Stream{}
	for len(streams) < cap(opened) {
		select {
		case stream := <-opened:
			streams[stream.Headers().Get(corev1.StreamType)] = stream
		case <-conn.CloseChan():
			return
		}
	}
	go func() { _, _ = io.Copy(io.Discard, streams[corev1.StreamTypeResize]) }()
	outcome := metav1.Status{Status: metav1.StatusFailure, Message: "executable file not found"}
	if r.URL.Query().Get("command") == "sh" {
		outcome = metav1.Status{Status: metav1.StatusSuccess}
		fmt.Fprint(streams[corev1.StreamTypeStdout], "$ ")
		for lines := bufio.NewScanner(streams[corev1.StreamTypeStdin]); lines.Scan() && lines.Text() != "exit"; {
			// A byte at a time, which splits characters as a real terminal can.
			for _, b := range fmt.Appendf(nil, "%s said %s\n", r.PathValue("pod"), lines.Text()) {
				_, _ = streams[corev1.StreamTypeStdout].Write([]byte{b})
			}
		}
	}
	_ = json.NewEncoder(streams[corev1.StreamTypeError]).Encode(outcome)
}
