package sandbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const auditLog = "audit.log"

var writeVerbs = []string{"create", "update", "patch", "delete", "deletecollection"}

// auditPolicy records each request once: a watch when it begins, and any other when it has been answered.
func auditPolicy(reads bool) []byte {
	policy := fmt.Appendf(nil, "apiVersion: audit.k8s.io/v1\nkind: Policy\nomitStages: [RequestReceived]\nrules:\n"+
		"- {level: Metadata, userGroups: [%s], verbs: [%s]}\n- {level: Metadata, userGroups: [\"system:serviceaccounts\"]}\n", kedgeGroup, strings.Join(writeVerbs, ", "))
	if reads {
		policy = fmt.Appendf(policy, "- {level: Metadata, userGroups: [%s], verbs: [watch], omitStages: [ResponseComplete]}\n"+
			"- {level: Metadata, userGroups: [%[1]s]}\n", kedgeGroup)
	}
	return policy
}

// Write is a request by Kedge to change an object, as the API server recorded it.
type Write struct {
	User string
	// Verb is create, update, patch, delete or deletecollection.
	Verb string
	// Resource is the plural name, such as "deployments".
	Resource, Subresource, Namespace, Name string
	DryRun                                 bool
	// Code is the HTTP status of the reply.
	Code int
	// Time is when the request arrived.
	Time time.Time
}

// Object is "resource/namespace/name", or "resource/name" outside namespaces.
func (w Write) Object() string { return path.Join(w.Resource, w.Namespace, w.Name) }

// Writes returns Kedge's write requests so far, oldest first. The API server records a request when it has answered,
// which can be a moment after a watch has shown its effect.
func (c *Cluster) Writes() ([]Write, error) {
	requests, err := c.Requests()
	return slices.DeleteFunc(requests, func(r Write) bool { return !slices.Contains(writeVerbs, r.Verb) }), err
}

// Requests is Writes with, under ClusterOptions.AuditReads, the verbs get, list and watch too.
func (c *Cluster) Requests() ([]Write, error) {
	events, err := c.auditEvents()
	if err != nil {
		return nil, err
	}
	var writes []Write
	for _, event := range events {
		if strings.HasPrefix(event.User.Username, "system:serviceaccount:") {
			continue
		}
		ref := event.ObjectRef
		if ref.Resource == "namespaces" {
			ref.Namespace = ""
		}
		writes = append(writes, Write{
			User: event.User.Username, Verb: event.Verb, Code: event.ResponseStatus.Code,
			Resource: ref.Resource, Subresource: ref.Subresource, Namespace: ref.Namespace, Name: ref.Name,
			DryRun: strings.Contains(event.RequestURI, "dryRun="), Time: event.Received,
		})
	}
	return writes, nil
}

// Forbidden lists the requests of ServiceAccounts that RBAC has refused so far, each once.
func (c *Cluster) Forbidden() ([]string, error) {
	events, err := c.auditEvents()
	var refused []string
	for _, event := range events {
		if event.Annotations["authorization.k8s.io/decision"] == "forbid" {
			path, _, _ := strings.Cut(event.RequestURI, "?")
			refused = append(refused, event.User.Username+" may not "+event.Verb+" "+path)
		}
	}
	slices.Sort(refused)
	return slices.Compact(refused), err
}

type auditEvent struct {
	Verb, RequestURI string
	User             struct{ Username string }
	ObjectRef        struct{ Resource, Subresource, Namespace, Name string }
	ResponseStatus   struct{ Code int }
	Annotations      map[string]string
	Received         time.Time `json:"requestReceivedTimestamp"`
}

func (c *Cluster) auditEvents() ([]auditEvent, error) {
	log, err := os.ReadFile(filepath.Join(c.dir, auditLog))
	if err != nil {
		return nil, err
	}
	var events []auditEvent
	// The last line may be half written.
	for line := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) {
		var event auditEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("read the audit log: %w", err)
		}
		events = append(events, event)
	}
	return events, nil
}
