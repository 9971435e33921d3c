package clusters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	watchtools "k8s.io/client-go/tools/watch"
	"k8s.io/client-go/util/retry"
)

const rotationTimeout = time.Minute

// ErrNotRotatable means that a cluster's credential is not the kind that `cluster add` makes.
var ErrNotRotatable = errors.New("it does not sign in with the token of a ServiceAccount's Secret")

type tokenClaims struct {
	jwt.RegisteredClaims
	Namespace string `json:"kubernetes.io/serviceaccount/namespace"`
	Secret    string `json:"kubernetes.io/serviceaccount/secret.name"`
	Account   string `json:"kubernetes.io/serviceaccount/service-account.name"`
}

// RotateToken has the cluster issue a new token, proves it, and hands it to save. Only then is the old one
// revoked, so that no failure leaves Kedge without a token that works.
func (c *Cluster) RotateToken(ctx context.Context, save func(ctx context.Context, token string) error) error {
	var claims tokenClaims
	if _, _, err := jwt.NewParser().ParseUnverified(c.connection.BearerToken, &claims); err != nil || claims.Secret == "" {
		return ErrNotRotatable
	}
	// A caller that hangs up must not leave the work half done.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rotationTimeout)
	defer cancel()
	config, err := c.Config()
	if err != nil {
		return err
	}
	old, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	secrets := old.CoreV1().Secrets(claims.Namespace)
	fresh, err := secrets.Create(ctx, &corev1.Secret{
		Type: corev1.SecretTypeServiceAccountToken,
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: claims.Account + "-token-", Annotations: map[string]string{corev1.ServiceAccountNameKey: claims.Account},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("ask for a new token: %w", err)
	}
	config = rest.AnonymousClientConfig(config)
	renewed, err := prove(ctx, secrets, fresh, config)
	if err != nil {
		return errors.Join(err, secrets.Delete(ctx, fresh.Name, metav1.DeleteOptions{}))
	}
	// The new Secret stays if this fails: the write may have gone through all the same.
	if err := save(ctx, config.BearerToken); err != nil {
		return err
	}
	if err := revoke(ctx, renewed, claims, fresh.Name); err != nil {
		return fmt.Errorf("the new token is in use, but the old one's Secret %s/%s is left: %w", claims.Namespace, claims.Secret, err)
	}
	return nil
}

// prove waits for the token of a new Secret, puts it in config, and tries it.
func prove(ctx context.Context, secrets typedcorev1.SecretInterface, fresh *corev1.Secret, config *rest.Config) (kubernetes.Interface, error) {
	ctx, cancel := context.WithTimeout(ctx, rotationTimeout/2)
	defer cancel()
	changes, err := secrets.Watch(ctx, metav1.SingleObject(fresh.ObjectMeta))
	if err == nil {
		_, err = watchtools.UntilWithoutRetry(ctx, changes, func(event watch.Event) (bool, error) {
			if secret, ok := event.Object.(*corev1.Secret); ok {
				config.BearerToken = strings.TrimSpace(string(secret.Data[corev1.ServiceAccountTokenKey]))
			}
			return config.BearerToken != "", nil
		})
	}
	if err != nil {
		return nil, fmt.Errorf("wait for the new token: %w", err)
	}
	client, err := kubernetes.NewForConfig(config)
	if err == nil {
		// A cluster may refuse a token for a moment after it has issued it.
		err = retry.OnError(wait.Backoff{Steps: 7, Duration: 100 * time.Millisecond, Factor: 2}, apierrors.IsUnauthorized, func() error {
			_, err := client.CoreV1().Secrets(fresh.Namespace).Get(ctx, fresh.Name, metav1.GetOptions{})
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("try the new token: %w", err)
	}
	return client, nil
}

func revoke(ctx context.Context, client kubernetes.Interface, old tokenClaims, successor string) error {
	accounts := client.CoreV1().ServiceAccounts(old.Namespace)
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		account, err := accounts.Get(ctx, old.Account, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(account.Secrets, func(ref corev1.ObjectReference) bool { return ref.Name == old.Secret }); i >= 0 {
			account.Secrets[i] = corev1.ObjectReference{Name: successor}
			_, err = accounts.Update(ctx, account, metav1.UpdateOptions{})
		}
		return err
	})
	if err == nil {
		err = client.CoreV1().Secrets(old.Namespace).Delete(ctx, old.Secret, metav1.DeleteOptions{})
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
