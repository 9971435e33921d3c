package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/kedge-cd/kedge/internal/kube"
)

// Item is an object as it came from the server, with only its metadata decoded.
type Item struct {
	metav1.PartialObjectMetadata
	Raw []byte
}

// UnmarshalJSON skips managedFields, which are most of an object's metadata.
func (i *Item) UnmarshalJSON(data []byte) error {
	var head struct {
		Metadata struct {
			*metav1.ObjectMeta
			ManagedFields skipped `json:"managedFields"`
		} `json:"metadata"`
	}
	head.Metadata.ObjectMeta = &i.ObjectMeta
	i.Raw = slices.Clone(data)
	return json.Unmarshal(data, &head)
}

type skipped struct{}

func (skipped) UnmarshalJSON([]byte) error { return nil }

// ParseItem reads the body of a reply.
func ParseItem(body []byte) (*Item, error) {
	item := &Item{}
	return item, item.UnmarshalJSON(body)
}

// Newer reports whether resource version a is known to follow b. Versions of some aggregated APIs have no
// order; ordered is false for those.
func Newer(a, b string) (newer, ordered bool) {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0, err == nil
}

// Sink receives a stream, from one goroutine at a time.
type Sink interface {
	// Trim may drop an item's Raw, before a whole listing is held in memory.
	Trim(item *Item)
	// Replace gives a complete listing.
	Replace(items []*Item, resourceVersion string)
	Put(item *Item)
	Remove(item *Item)
	// Report gives the outcome of each attempt to list or watch.
	Report(err error)
}

// Stream selects what to follow.
type Stream struct {
	Kind Kind
	// Namespace is empty for all.
	Namespace    string
	MetadataOnly bool
	// FieldSelector is empty for all.
	FieldSelector string
}

// Follow lists and watches until ctx ends, and starts again after any fault.
func (c *Client) Follow(ctx context.Context, stream Stream, sink Sink) {
	source := &streamSource{client: c, stream: stream, sink: sink}
	// Faults reach users through the sink, once, instead of through the log at each retry.
	quiet := logr.Discard()
	cache.NewReflectorWithOptions(source, nil, sinkStore{sink}, cache.ReflectorOptions{Name: stream.Kind.Resource, Logger: &quiet, Backoff: kube.Reconnect()}).
		RunWithContext(logr.NewContext(ctx, quiet))
}

type itemList struct {
	metav1.TypeMeta
	metav1.ListMeta `json:"metadata"`
	Items           []Item `json:"items"`
}

func (l *itemList) DeepCopyObject() runtime.Object { return new(*l) }

type streamSource struct {
	// The reflector calls only the forms that take a context.
	cache.ListerWatcher
	client *Client
	stream Stream
	sink   Sink
}

// IsWatchListSemanticsUnSupported keeps to plain lists, whose faults are reported instead of retried in silence.
func (*streamSource) IsWatchListSemanticsUnSupported() bool { return true }

func (s *streamSource) request(options metav1.ListOptions, as string) *rest.Request {
	options.FieldSelector = s.stream.FieldSelector
	request := s.client.Request(http.MethodGet, s.stream.Kind, s.stream.Namespace, "").
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
	if s.stream.MetadataOnly {
		request.SetHeader("Accept", "application/json;as="+as+";g=meta.k8s.io;v=v1,application/json")
	}
	return request
}

func (s *streamSource) ListWithContext(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	// A listing is always current: an old one could bring back what was deleted.
	options.ResourceVersion, options.ResourceVersionMatch, options.Limit = "", "", 500
	list := &itemList{}
	body, _, err := Do(ctx, s.request(options, "PartialObjectMetadataList"))
	if err == nil {
		err = json.Unmarshal(body, list)
	}
	if err != nil {
		s.fail(ctx, err)
		return nil, err
	}
	for i := range list.Items {
		s.sink.Trim(&list.Items[i])
	}
	return list, nil
}

func (s *streamSource) WatchWithContext(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	watchCtx, cancel := context.WithCancelCause(ctx)
	hanging := time.AfterFunc(requestTimeout, func() { cancel(errors.New("the API server does not answer")) })
	body, err := s.request(options, "PartialObjectMetadata").Stream(watchCtx)
	hanging.Stop()
	if err != nil {
		cancel(nil)
		s.fail(ctx, err)
		return nil, err
	}
	s.sink.Report(nil)
	decoder := &eventDecoder{json: json.NewDecoder(body), body: body, cancel: cancel}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcherWithLogger(logr.Discard(), decoder, reporter), nil
}

func (s *streamSource) fail(ctx context.Context, err error) {
	if ctx.Err() == nil && !apierrors.IsResourceExpired(err) {
		s.sink.Report(err)
	}
}

type eventDecoder struct {
	json   *json.Decoder
	body   io.Closer
	cancel context.CancelCauseFunc
}

func (d *eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object Item            `json:"object"`
	}
	if err := d.json.Decode(&event); err != nil {
		return "", nil, err
	}
	if event.Type == watch.Error {
		status := &metav1.Status{}
		return watch.Error, status, json.Unmarshal(event.Object.Raw, status)
	}
	return event.Type, &event.Object, nil
}

func (d *eventDecoder) Close() {
	d.cancel(nil)
	_ = d.body.Close()
}

// sinkStore lets a reflector fill a Sink.
type sinkStore struct{ sink Sink }

func (s sinkStore) Add(object any) error    { return deliver(object, s.sink.Put) }
func (s sinkStore) Update(object any) error { return deliver(object, s.sink.Put) }
func (s sinkStore) Delete(object any) error { return deliver(object, s.sink.Remove) }
func (sinkStore) Resync() error             { return nil }

func (s sinkStore) Replace(objects []any, resourceVersion string) error {
	items := make([]*Item, 0, len(objects))
	for _, object := range objects {
		if err := deliver(object, func(item *Item) { items = append(items, item) }); err != nil {
			return err
		}
	}
	s.sink.Replace(items, resourceVersion)
	return nil
}

func deliver(object any, to func(*Item)) error {
	item, ok := object.(*Item)
	if !ok {
		return fmt.Errorf("a stream gave a %T", object)
	}
	to(item)
	return nil
}
