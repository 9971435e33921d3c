package main

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kedge-cd/kedge/internal/live"
)

type (
	object = map[string]any
	list   = []any
)

func kind(group, name, resource string) live.Kind {
	return live.Kind{GroupVersionKind: schema.GroupVersionKind{Group: group, Version: "v1", Kind: name}, Resource: resource, Namespaced: true}
}

var (
	configMaps = kind("", "ConfigMap", "configmaps")
	// kinds are those of an Application's objects, in their order.
	kinds = []live.Kind{
		kind("", "ServiceAccount", "serviceaccounts"), configMaps, kind("", "Service", "services"),
		kind("networking.k8s.io", "NetworkPolicy", "networkpolicies"), kind("apps", "Deployment", "deployments"),
	}
)

// objects are what an Application must deploy, whichever tool renders it.
func (a *app) objects() []object {
	name, labels := a.objectName(), object{"app": a.name}
	var env list
	for i := range 10 {
		env = append(env, object{"name": fmt.Sprint("VARIABLE_", i), "value": fmt.Sprint("value-", i)})
	}
	container := object{
		"name": "web", "image": "example.test/web:" + a.name, "ports": list{object{"containerPort": 8080}},
		"envFrom": list{object{"configMapRef": object{"name": name}}}, "env": env,
	}
	objects := []object{
		{},
		{"data": object{"value": a.value}},
		{"spec": object{"selector": labels, "ports": list{object{"name": "http", "port": 80, "targetPort": 8080}}}},
		{"spec": object{"podSelector": object{"matchLabels": labels}, "ingress": list{object{"ports": list{object{"port": 8080}}}}}},
		{"spec": object{"replicas": a.replicas, "selector": object{"matchLabels": labels}, "template": object{
			"metadata": object{"labels": labels}, "spec": object{"serviceAccountName": name, "containers": list{container}},
		}}},
	}
	for i, o := range objects {
		o["apiVersion"], o["kind"] = kinds[i].ToAPIVersionAndKind()
		o["metadata"] = object{"name": name, "labels": labels}
	}
	return objects
}
