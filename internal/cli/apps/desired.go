package apps

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/preview"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/clusterpb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	// maxUpload is the server's limit.
	maxUpload = 100 << 20
	chunkSize = 1 << 20
)

// desired are the flags that say where manifests come from: by default, the spec's revision.
type desired struct {
	revisions
	local, root string
	// upload is never for a sync, since the server masks the Secrets of what it renders.
	upload  bool
	include []string
}

func (d *desired) bind(cmd *cobra.Command) {
	d.revisions.bind(cmd)
	cmd.Flags().StringVar(&d.local, "local", "", "render this `FOLDER` on this machine, in place of the source's path")
	cmd.Flags().StringVar(&d.root, "local-repo-root", "", "the `FOLDER` above it that it may read, if it is in no Git clone")
	cmd.MarkFlagsMutuallyExclusive("local", "revision")
	cmd.MarkFlagsMutuallyExclusive("local", "revisions")
}

func (d *desired) bindUpload(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&d.upload, "server-side-generate", false, "send --local to the server as the whole repository, and render it there")
	cmd.Flags().StringArrayVar(&d.include, "local-include", []string{"*.yaml", "*.yml", "*.json"}, "the `PATTERN` of the names of the files to send; may be repeated")
}

// bindNeedless accepts argocd's flags for work that Kedge's server does.
func bindNeedless(cmd *cobra.Command) {
	for _, name := range []string{"ignore-normalizer-jq-execution-timeout", "server-side-diff-concurrency", "server-side-diff-max-batch-kb"} {
		cmd.Flags().String(name, "", "")
		cmd.Flags().Lookup(name).Hidden = true
	}
}

// manifests are JSON. Only those rendered on this machine have their Secrets' values.
func (d *desired) manifests(c *command.Call, app *v1alpha1.Application) ([]string, error) {
	if d.local != "" {
		if info, err := os.Stat(d.local); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--local takes a folder, and %s is none", d.local)
		}
		if d.upload {
			return d.renderThere(c, app)
		}
		return d.renderHere(c, app)
	}
	positions, err := d.positionsIn(app)
	if err != nil {
		return nil, err
	}
	rendered, err := service(c).GetManifests(c, &applicationpb.ApplicationManifestQuery{
		Name: &app.Name, AppNamespace: &app.Namespace, Revision: &d.one, Revisions: d.many, SourcePositions: positions,
	})
	return rendered.GetManifests(), err
}

func (d *desired) renderHere(c *command.Call, app *v1alpha1.Application) ([]string, error) {
	if len(sourcesOf(&app.Spec)) != 1 {
		return nil, errors.New("--local is for an Application with one source, unless it is sent with --server-side-generate")
	}
	clusters := clusterpb.NewClusterServiceClient(c)
	cluster, err := clusters.Get(c, &clusterpb.ClusterQuery{Server: app.Spec.Destination.Server, Name: app.Spec.Destination.Name})
	if err != nil {
		return nil, fmt.Errorf("ask for the cluster's version: %w", err)
	}
	settings, err := clusterpb.NewSettingsServiceClient(c).Get(c, &clusterpb.SettingsQuery{})
	if err != nil {
		return nil, err
	}
	if d.root == "/" {
		// That is argocd's way to say that there is none.
		d.root = ""
	}
	manifests, err := preview.RenderLocal(c, preview.Local{
		Dir: d.local, Root: d.root, App: app, Instance: application.Instance(app, settings.GetControllerNamespace()),
		Settings:    map[string]string{"kustomize.buildOptions": settings.GetKustomizeOptions().GetBuildOptions()},
		KubeVersion: cluster.GetInfo().GetServerVersion(), APIVersions: cluster.GetInfo().GetApiVersions(),
	})
	return command.Map(manifests, func(data []byte) string { return string(data) }), err
}

func (d *desired) renderThere(c *command.Call, app *v1alpha1.Application) ([]string, error) {
	archive, err := pack(os.DirFS(d.local), d.include)
	if err != nil {
		return nil, fmt.Errorf("pack %s: %w", d.local, err)
	}
	stream, err := service(c).GetManifestsWithFiles(c)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(archive)
	err = stream.Send(&applicationpb.ApplicationManifestQueryWithFilesWrapper{Part: &applicationpb.ApplicationManifestQueryWithFilesWrapper_Query{
		Query: &applicationpb.ApplicationManifestQueryWithFiles{Name: &app.Name, AppNamespace: &app.Namespace, Checksum: new(hex.EncodeToString(sum[:]))},
	}})
	for chunk := range slices.Chunk(archive, chunkSize) {
		if err == nil {
			err = stream.Send(&applicationpb.ApplicationManifestQueryWithFilesWrapper{Part: &applicationpb.ApplicationManifestQueryWithFilesWrapper_Chunk{
				Chunk: &applicationpb.FileChunk{Chunk: chunk},
			}})
		}
	}
	// A refusal ends the stream, and comes with the answer.
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	rendered, err := stream.CloseAndRecv()
	return rendered.GetManifests(), err
}

// pack sends a link as a link, so that it brings nothing along from outside the folder.
func pack(files fs.FS, include []string) ([]byte, error) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	writer := tar.NewWriter(zipped)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			target, err := fs.ReadLink(files, name)
			if err != nil {
				return err
			}
			return writer.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target})
		case !entry.Type().IsRegular():
			return nil
		}
		for _, pattern := range include {
			if matches, err := path.Match(pattern, entry.Name()); err != nil {
				return fmt.Errorf("--local-include %q: %w", pattern, err)
			} else if matches {
				if err := packFile(writer, files, name); err != nil || archive.Len() <= maxUpload {
					return err
				}
				return fmt.Errorf("the files are larger than the limit of %d MiB", maxUpload>>20)
			}
		}
		return nil
	})
	err = errors.Join(err, writer.Close(), zipped.Close())
	return archive.Bytes(), err
}

func packFile(writer *tar.Writer, files fs.FS, name string) error {
	file, err := files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = writer.WriteHeader(&tar.Header{Name: name, Size: info.Size(), Mode: int64(info.Mode().Perm())})
	}
	if err == nil {
		_, err = io.Copy(writer, file)
	}
	return err
}

func newManifests() *cobra.Command {
	cmd := newCommand("manifests APP", "Print what an Application renders to, or its live objects",
		"kedge app manifests web", "kedge app manifests web --revision v2", "kedge app manifests web --source live")
	d := &desired{}
	d.bind(cmd)
	d.bindUpload(cmd)
	from, output := command.Choose(cmd, "source", "", "where to take them from", "git", "live"), command.Output(cmd, "yaml")
	return command.Run(cmd, func(c *command.Call) error {
		if from.Value == "live" && (d.given() || d.local != "") {
			return errors.New("live objects have no revision, and no local folder")
		}
		app, err := get(c, named(c), "")
		if err != nil {
			return err
		}
		var manifests []string
		if from.Value == "live" {
			manifests, err = liveManifests(c, app)
		} else {
			manifests, err = d.manifests(c, app)
		}
		if err != nil {
			return err
		}
		objects := make([]map[string]any, len(manifests))
		for i, manifest := range manifests {
			if objects[i], err = resource.Decode([]byte(manifest)); err != nil {
				return err
			}
		}
		if output.Value == "json" {
			return c.Out.Data("json", objects)
		}
		return printDocuments(c, "yaml", objects)
	})
}

func liveManifests(c *command.Call, app *v1alpha1.Application) (manifests []string, _ error) {
	managed, err := service(c).ManagedResources(c, refOf(app).resources())
	for _, item := range managed.GetItems() {
		if exists(item.GetLiveState()) {
			manifests = append(manifests, item.GetLiveState())
		}
	}
	return manifests, err
}

func printDocuments(c *command.Call, format string, objects []map[string]any) error {
	for _, object := range objects {
		if format == "yaml" {
			c.Out.Line("---")
		}
		if err := c.Out.Data(format, object); err != nil {
			return err
		}
	}
	return nil
}
