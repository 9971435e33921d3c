package applications

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime"
	"sync"
	"weak"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// encodings keeps the JSON of each Application that was listed, so that a list costs what has changed since the last.
// The mirror never changes an Application but replaces it, and an entry goes when its Application is collected.
type encodings struct{ byApp sync.Map }

// list gives what REST would write for the message of an ApplicationList.
func (e *encodings) list(apps []*v1alpha1.Application, version string) ([]byte, error) {
	// A string always encodes.
	metadata, _ := json.Marshal(metav1.ListMeta{ResourceVersion: version})
	if len(apps) == 0 {
		return fmt.Appendf(nil, `{"metadata":%s,"items":null}`, metadata), nil
	}
	parts, comma := [][]byte{fmt.Appendf(nil, `{"metadata":%s,"items":[`, metadata)}, []byte(",")
	for _, app := range apps {
		item, err := e.of(app)
		if err != nil {
			return nil, fmt.Errorf("encode Application %s: %w", app.Name, err)
		}
		parts = append(parts, item, comma)
	}
	parts[len(parts)-1] = []byte("]}")
	return bytes.Join(parts, nil), nil
}

func (e *encodings) of(app *v1alpha1.Application) ([]byte, error) {
	key := weak.Make(app)
	if known, ok := e.byApp.Load(key); ok {
		return known.([]byte), nil
	}
	// The message has no kind and no apiVersion.
	bare := *app
	bare.TypeMeta = metav1.TypeMeta{}
	encoded, err := json.Marshal(&bare)
	if err != nil {
		return nil, err
	}
	if _, raced := e.byApp.LoadOrStore(key, encoded); !raced {
		runtime.AddCleanup(app, e.byApp.Delete, any(key))
	}
	return encoded, nil
}
