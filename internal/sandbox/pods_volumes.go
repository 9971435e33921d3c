package sandbox

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// volumeDir is short, since a socket's path may lead through it.
func (p *Pods) volumeDir(pod *corev1.Pod, volume string) string {
	return filepath.Join(p.dir, string(pod.UID[:8]), volume)
}

// mount brings a Pod's volumes up to date.
func (p *Pods) mount(ctx context.Context, pod *corev1.Pod) error {
	for _, volume := range pod.Spec.Volumes {
		dir := p.volumeDir(pod, volume.Name)
		err := os.MkdirAll(dir, 0o750)
		if err == nil && volume.EmptyDir == nil {
			var files map[string][]byte
			if files, err = p.volumeFiles(ctx, volume); err == nil {
				err = project(dir, files)
			}
		}
		if err != nil {
			return fmt.Errorf("mount %s: %w", volume.Name, err)
		}
	}
	return nil
}

func (p *Pods) volumeFiles(ctx context.Context, volume corev1.Volume) (data map[string][]byte, err error) {
	var items []corev1.KeyToPath
	switch {
	case volume.Secret != nil:
		items = volume.Secret.Items
		data, err = p.secretData(ctx, volume.Secret.SecretName, volume.Secret.Optional)
	case volume.ConfigMap != nil:
		items, data = volume.ConfigMap.Items, map[string][]byte{}
		found, err := p.cluster.Client.CoreV1().ConfigMaps(p.namespace).Get(ctx, volume.ConfigMap.Name, metav1.GetOptions{})
		if err != nil {
			return nil, unlessOptional(err, volume.ConfigMap.Optional)
		}
		for key, text := range found.Data {
			data[key] = []byte(text)
		}
	default:
		err = errors.New("the sandbox has no such kind of volume")
	}
	if err != nil || items == nil {
		return data, err
	}
	chosen := map[string][]byte{}
	for _, item := range items {
		if chosen[item.Path] = data[item.Key]; data[item.Key] == nil {
			return nil, fmt.Errorf("there is no key %s", item.Key)
		}
	}
	return chosen, nil
}

func (p *Pods) secretData(ctx context.Context, name string, optional *bool) (map[string][]byte, error) {
	secret, err := p.cluster.Client.CoreV1().Secrets(p.namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, unlessOptional(err, optional)
	}
	return secret.Data, nil
}

func unlessOptional(err error, optional *bool) error {
	if apierrors.IsNotFound(err) && optional != nil && *optional {
		return nil
	}
	return err
}

// project writes files as the kubelet does: each is a link through ..data, and only that link is ever replaced.
func project(dir string, files map[string][]byte) error {
	version, current := fmt.Sprintf("..%.8x", sha256.Sum256(fmt.Append(nil, files))), filepath.Join(dir, "..data")
	if target, _ := os.Readlink(current); target == version {
		return nil
	}
	errs := []error{os.MkdirAll(filepath.Join(dir, version), 0o750)}
	for name, content := range files {
		errs = append(errs, os.WriteFile(filepath.Join(dir, version, name), content, 0o600))
		if err := os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name)); !errors.Is(err, fs.ErrExist) {
			errs = append(errs, err)
		}
	}
	return errors.Join(append(errs, os.Symlink(version, current+"_tmp"), os.Rename(current+"_tmp", current))...)
}
