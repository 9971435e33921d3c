package notifications

import (
	"context"
	"encoding/json"
	"log/slog"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/notify"
	"github.com/kedge-cd/kedge/internal/notify/catalog"
	"github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	judgesPerRepository   = 4
	sendersPerDestination = 4
)

var (
	setKind       = live.Kind{GroupVersionKind: v1alpha1.GroupVersion.WithKind(v1alpha1.ApplicationSetKind), Resource: "applicationsets", Namespaced: true}
	projectKind   = live.Kind{GroupVersionKind: v1alpha1.GroupVersion.WithKind("AppProject"), Resource: "appprojects", Namespaced: true}
	configMapKind = live.Kind{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("ConfigMap"), Resource: "configmaps", Namespaced: true}
	secretKind    = live.Kind{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Secret"), Resource: "secrets", Namespaced: true}
)

type controller struct {
	config   Config
	selector labels.Selector
	home     *live.Client
	settings *settings.Store
	browse   repov1.BrowseServiceClient
	*reporter

	judging *queue.Queue[*object]
	sending *queue.Queue[*outbox]
	view    atomic.Pointer[view]

	// mu guards these, and the objects and outboxes in them.
	mu       sync.Mutex
	objects  map[types.UID]*object
	outboxes map[address]*outbox
	// unanswered counts the calls that have not returned, by destination.
	unanswered map[string]int
}

// view is everything but the Applications, at one moment.
type view struct {
	// configs are by tenant.
	configs    map[string]*notify.Config
	projects   map[string]*live.Item
	namespaces project.Namespaces
	// inputs tell whether a Config must be read again. It holds tokens that a service has been given.
	inputs map[string]input
}

type input struct {
	data    map[string]string
	secrets map[string][]byte
	options notify.Options
}

// scope is what decides which objects are watched.
type scope struct {
	patterns    []string
	selfService bool
}

func (c *controller) scopeOf(snapshot *settings.Snapshot) scope {
	s := scope{c.config.ApplicationNamespaces, c.config.SelfService}
	if len(s.patterns) == 0 {
		s.patterns = resource.SplitList(snapshot.Params()["application.namespaces"])
	}
	s.selfService = s.selfService || settings.Read(snapshot.Params(), "notificationscontroller.selfservice.enabled", false, strconv.ParseBool)
	return s
}

func (c *controller) run(ctx context.Context) {
	c.objects, c.outboxes, c.unanswered = map[types.UID]*object{}, map[address]*outbox{}, map[string]int{}
	c.judging, c.sending = queue.New(ctx, judgesPerRepository, c.judge), queue.New(ctx, sendersPerDestination, c.deliver)
	c.view.Store(&view{})
	for ctx.Err() == nil {
		c.watch(ctx, c.scopeOf(c.settings.Current()))
	}
	c.monitor.SetReady(nil)
	c.judging.Wait()
	c.sending.Wait()
}

// watch follows the cluster until ctx ends or the scope changes.
func (c *controller) watch(ctx context.Context, s scope) {
	var streams sync.WaitGroup
	defer streams.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	follow := func(kind live.Kind, everywhere bool, fields string, sink live.Sink) {
		stream := live.Stream{Kind: kind, Namespace: c.config.Namespace, FieldSelector: fields}
		if everywhere {
			stream.Namespace = ""
		}
		streams.Go(func() { c.home.Follow(ctx, stream, sink) })
	}
	changed, h := make(chan struct{}, 1), &health{monitor: c.monitor, faults: map[string]error{}}
	projects, configMaps, secrets := newMirror(projectKind, h, changed), newMirror(configMapKind, h, changed), newMirror(secretKind, h, changed)
	tenants := s.selfService && len(s.patterns) > 0
	follow(projectKind, false, "", projects)
	follow(configMapKind, tenants, "metadata.name="+catalog.ConfigMap, configMaps)
	follow(secretKind, tenants, "metadata.name="+catalog.Secret, secrets)

	namespaces, problems := project.CompileNamespaces(s.patterns)
	if len(problems) > 0 {
		slog.Warn("some application namespaces are ignored", "errors", problems)
	}
	tick := time.NewTicker(c.config.pace.rejudge)
	defer tick.Stop()
	for started := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		case <-changed:
		case <-c.settings.Changes():
			if !reflect.DeepEqual(s, c.scopeOf(c.settings.Current())) {
				return
			}
		}
		next := &view{projects: projects.items(), namespaces: namespaces}
		// With half of the configuration, a trigger could fail to hold, and its message would be sent again.
		if own, keys := configMaps.items(), secrets.items(); next.projects != nil && own != nil && keys != nil {
			c.configure(next, own, keys, s.selfService)
			if !started {
				follow(appstore.Kind, len(s.patterns) > 0, "", &intake{controller: c, stream: stream{kind: appstore.Kind, health: h}})
				follow(setKind, false, "", &intake{controller: c, stream: stream{kind: setKind}})
				started = true
			}
		}
	}
}

// configure puts a view in force, and has everything judged by it.
func (c *controller) configure(next *view, configMaps, secrets map[string]*live.Item, selfService bool) {
	last, edited := c.view.Load(), false
	next.configs, next.inputs = map[string]*notify.Config{}, map[string]input{}
	options := notify.Options{Control: c.config.Namespace, HideSecrets: selfService}
	// The API server says what is wrong with a site's address.
	if sites, _ := c.settings.Current().Sites(); len(sites) > 0 {
		options.Site = sites[0]
	}
	read := func(namespace, tenant string) {
		configMap := decodeItem[corev1.ConfigMap](configMaps[namespace+"/"+catalog.ConfigMap])
		in := input{configMap.Data, decodeItem[corev1.Secret](secrets[namespace+"/"+catalog.Secret]).Data, options}
		in.options.Tenant = tenant
		if next.inputs[tenant], next.configs[tenant] = in, last.configs[tenant]; !reflect.DeepEqual(in, last.inputs[tenant]) {
			next.configs[tenant], edited = notify.Read(in.data, in.secrets, in.options), true
			of := &corev1.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Namespace: namespace, Name: catalog.ConfigMap, UID: configMap.UID}
			for _, problem := range next.configs[tenant].Problems {
				c.warn(of, reasonMisconfigured, problem)
			}
		}
	}
	read(c.config.Namespace, "")
	for _, item := range configMaps {
		if item.Namespace != c.config.Namespace && next.namespaces.Has(item.Namespace) {
			read(item.Namespace, item.Namespace)
		}
	}
	c.view.Store(next)

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, o := range c.objects {
		c.wake(o, queue.Periodic)
	}
	if edited {
		// The edit may be the fix.
		for _, box := range c.outboxes {
			c.post(box)
		}
	}
}

// decodeItem gives an empty object for none.
func decodeItem[T any](item *live.Item) *T {
	decoded := new(T)
	if item != nil {
		// The API server has checked it, and a field of the wrong type leaves the others set.
		_ = json.Unmarshal(item.Raw, decoded)
	}
	return decoded
}
