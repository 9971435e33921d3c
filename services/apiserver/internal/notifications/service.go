// Package notifications names the triggers, templates and services that a subscription can use.
package notifications

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/notify/catalog"
	"github.com/kedge-cd/kedge/pkg/api/notificationpb"
	"github.com/kedge-cd/kedge/services/apiserver/internal/backend"
)

// Service is the NotificationService. It reads keys alone, since values may hold credentials.
type Service struct {
	notificationpb.UnimplementedNotificationServiceServer
	*backend.Backend
}

// names gives the sorted names of one kind of entry, the built-in ones too (API-42 to API-44).
func (s *Service) names(ctx context.Context, kind string) ([]string, error) {
	found, err := s.Kube.CoreV1().ConfigMaps(s.Namespace).Get(ctx, catalog.ConfigMap, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	var names []string
	for key := range catalog.Under(found.Data) {
		name, ok := strings.CutPrefix(key, kind+".")
		// A service with no name of its own goes by its type.
		if _, own, named := strings.Cut(name, "."); named && kind == "service" {
			name = own
		}
		if ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (s *Service) ListTriggers(ctx context.Context, _ *notificationpb.TriggersListRequest) (*notificationpb.TriggerList, error) {
	names, err := s.names(ctx, "trigger")
	list := &notificationpb.TriggerList{}
	for _, name := range names {
		list.Items = append(list.Items, &notificationpb.Trigger{Name: &name})
	}
	return list, err
}

func (s *Service) ListServices(ctx context.Context, _ *notificationpb.ServicesListRequest) (*notificationpb.ServiceList, error) {
	names, err := s.names(ctx, "service")
	list := &notificationpb.ServiceList{}
	for _, name := range names {
		list.Items = append(list.Items, &notificationpb.Service{Name: &name})
	}
	return list, err
}

func (s *Service) ListTemplates(ctx context.Context, _ *notificationpb.TemplatesListRequest) (*notificationpb.TemplateList, error) {
	names, err := s.names(ctx, "template")
	list := &notificationpb.TemplateList{}
	for _, name := range names {
		list.Items = append(list.Items, &notificationpb.Template{Name: &name})
	}
	return list, err
}
