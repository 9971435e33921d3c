// Package health judges whether a Kubernetes object does its job.
package health

import (
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const hookFinalizer = "argocd.argoproj.io/hook-finalizer"

// Result is a verdict on one object.
type Result struct {
	// Status is empty if nothing checks the object.
	Status  v1alpha1.HealthStatusCode
	Message string
	// Advisory marks a guess: show it, but let it neither hold a wave nor count for the Application.
	Advisory bool
}

var bestToWorst = []v1alpha1.HealthStatusCode{
	v1alpha1.HealthHealthy, v1alpha1.HealthSuspended, v1alpha1.HealthProgressing,
	v1alpha1.HealthMissing, v1alpha1.HealthDegraded, v1alpha1.HealthUnknown,
}

// Worse reports whether a is worse than b. No status ranks as Healthy.
func Worse(a, b v1alpha1.HealthStatusCode) bool {
	return slices.Index(bestToWorst, a) > max(slices.Index(bestToWorst, b), 0)
}

// Checker assesses objects. It is safe for concurrent use.
type Checker struct {
	scripts userScripts
	// kinds remembers each kind's check, since finding one means trying globs.
	kinds sync.Map
}

type kindCheck struct {
	check  check
	custom bool
}

// NewChecker compiles the health scripts of argocd-cm. A script that it reports makes its kind Unknown.
func NewChecker(cm map[string]string) (*Checker, []error) {
	scripts, problems := readScripts(cm)
	return &Checker{scripts: scripts}, problems
}

// Custom reports whether a script of the user's judges the kind.
func (c *Checker) Custom(gk schema.GroupKind) bool { return c.checkFor(gk).custom }

// Approximates reports whether Argo CD has a script for a kind that nothing here judges but its conditions.
func (c *Checker) Approximates(gk schema.GroupKind) bool {
	known := catalog()
	return (known.Waits.has(gk) || known.Passes.has(gk)) && builtin[gk] == nil && !c.Custom(gk) &&
		!slices.ContainsFunc(known.Checks, func(check *ruleCheck) bool { return check.Kinds.has(gk) })
}

// Assess judges obj, and does not change it. It has no verdict on an Application, unless that kind is Custom.
func (c *Checker) Assess(obj *unstructured.Unstructured) Result {
	o := fields(obj.Object)
	// A hook that deletes itself is held by Kedge's finalizer, so that its outcome can be read.
	if o.text("metadata", "deletionTimestamp") != "" && !slices.Contains(obj.GetFinalizers(), hookFinalizer) {
		return progressing("Pending deletion")
	}
	return c.checkFor(obj.GroupVersionKind().GroupKind()).check(o)
}

func (c *Checker) checkFor(gk schema.GroupKind) kindCheck {
	if known, found := c.kinds.Load(gk); found {
		return known.(kindCheck)
	}
	k := kindCheck{c.scripts.find(gk), true}
	if k.check == nil {
		k = kindCheck{builtin[gk], false}
	}
	if k.check == nil {
		k.check = catalog().find(gk)
	}
	c.kinds.Store(gk, k)
	return k
}

type check func(o fields) Result

var builtin = map[schema.GroupKind]check{
	{Group: "apps", Kind: "Deployment"}:                               deployment,
	{Group: "apps", Kind: "StatefulSet"}:                              statefulSet,
	{Group: "apps", Kind: "DaemonSet"}:                                daemonSet,
	{Group: "apps", Kind: "ReplicaSet"}:                               replicaSet,
	{Group: "batch", Kind: "Job"}:                                     job,
	{Kind: "Pod"}:                                                     pod,
	{Kind: "Service"}:                                                 service,
	{Kind: "PersistentVolumeClaim"}:                                   claim,
	{Group: "networking.k8s.io", Kind: "Ingress"}:                     addressed,
	{Group: "extensions", Kind: "Ingress"}:                            addressed,
	{Group: "apiregistration.k8s.io", Kind: "APIService"}:             apiService,
	{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}:           autoscaler,
	{Group: "argoproj.io", Kind: "Workflow"}:                          workflow,
	{Group: "argoproj.io", Kind: "Application"}:                       func(fields) Result { return Result{} },
	{Group: "batch", Kind: "CronJob"}:                                 cronJob,
	{Group: "policy", Kind: "PodDisruptionBudget"}:                    disruptionBudget,
	{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}: definition,
}

func healthy(message string) Result { return Result{Status: v1alpha1.HealthHealthy, Message: message} }
func suspended(message string) Result {
	return Result{Status: v1alpha1.HealthSuspended, Message: message}
}
func progressing(message string) Result {
	return Result{Status: v1alpha1.HealthProgressing, Message: message}
}
func degraded(message string) Result {
	return Result{Status: v1alpha1.HealthDegraded, Message: message}
}
func unknown(message string) Result { return Result{Status: v1alpha1.HealthUnknown, Message: message} }

func waitingFor(format string, args ...any) Result {
	return progressing("Waiting for " + fmt.Sprintf(format, args...))
}

// unseen is the verdict on any status, good or bad, that describes an earlier spec.
var unseen = waitingFor("its controller to see the latest spec")

// stale reports whether a status or a condition says that it is about an earlier generation of o.
func (f fields) stale(status fields) bool {
	generation := f.number("metadata", "generation")
	return status.numberOr(generation, "observedGeneration") < generation
}

// unobserved is stale for kinds whose controller always writes observedGeneration.
func (f fields) unobserved() bool {
	return f.number("status", "observedGeneration") < f.numberOr(1, "metadata", "generation")
}
