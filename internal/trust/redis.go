package trust

import (
	"context"
	"crypto/rand"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/kedge-cd/kedge/internal/kube"
)

// The password is apart from the certificates: Pods read it once, so it must outlive a new CA.
const (
	redisSecret   = "kedge-redis"
	redisPassword = "auth"
)

// EnsureRedisPassword makes the bundled Redis's password, unless there is one.
func EnsureRedisPassword(ctx context.Context, client kubernetes.Interface, namespace string) error {
	_, err := kube.EditSecret(ctx, client.CoreV1().Secrets(namespace), metav1.ObjectMeta{Name: redisSecret}, func(data map[string][]byte) error {
		if len(data[redisPassword]) == 0 {
			data[redisPassword] = []byte(rand.Text())
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("set up the Secret %s/%s: %w", namespace, redisSecret, err)
	}
	return nil
}
