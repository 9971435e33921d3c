package worker

import (
	"bufio"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	_ "time/tzdata" // Templates can name a time zone, and a worker cannot read the system's.

	"github.com/kedge-cd/kedge/internal/heap"
	"github.com/kedge-cd/kedge/internal/render/directory"
	"github.com/kedge-cd/kedge/internal/render/helm"
	"github.com/kedge-cd/kedge/internal/render/input"
	"github.com/kedge-cd/kedge/internal/render/kustomize"
	"github.com/kedge-cd/kedge/internal/render/manifest"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	workerFlag      = "--render-worker="
	maxOutputBytes  = 100 << 20
	maxFailureBytes = 2000
)

// hooked is set once this binary is known to turn into a worker when it is told to.
var hooked atomic.Bool

// ServeIfWorker returns at once, unless this process was started as a worker: then it never returns.
func ServeIfWorker() {
	hooked.Store(true)
	if len(os.Args) != 2 || !strings.HasPrefix(os.Args[1], workerFlag) {
		return
	}
	stderr := os.Stderr
	memory, err := strconv.ParseInt(strings.TrimPrefix(os.Args[1], workerFlag), 10, 64)
	if err == nil {
		err = serve(memory)
	}
	if !errors.Is(err, io.EOF) {
		_, _ = fmt.Fprintln(stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(memory int64) error {
	parent := &parent{in: gob.NewDecoder(bufio.NewReader(os.Stdin)), out: gob.NewEncoder(os.Stdout)}
	if err := silence(); err != nil {
		return err
	}
	limitMemory(memory)
	confine(memory)
	heap.MakeRoom()
	heap.GiveBack()
	for {
		var job Job
		if err := parent.in.Decode(&job); err != nil {
			return err
		}
		stop := watch(job.CPU, memory)
		result := run(&job, parent)
		stop()
		if err := parent.out.Encode(call{Op: opDone, Result: &result, Worn: mapped() > memory/2}); err != nil {
			return err
		}
	}
}

// realStderr keeps the descriptor from being closed as garbage: the runtime reports a crash on it.
var realStderr *os.File //nolint:unused // It only holds the reference.

// silence keeps what libraries print, which may hold values, out of the protocol and the parent's log.
func silence() error {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	realStderr, os.Stdout, os.Stderr = os.Stderr, null, null
	slog.SetDefault(slog.New(slog.DiscardHandler))
	log.SetOutput(io.Discard)
	return err
}

func run(job *Job, parent *parent) (result Result) {
	defer func() {
		if r := recover(); r != nil {
			result = failure(fmt.Errorf("%s: the %s renderer cannot handle these files: %v", job.Dir, job.Type, r))
		}
	}()
	src := &input.Source{Host: parent, Files: parent.files(0), Dir: job.Dir}
	err := json.Unmarshal(job.Spec, &src.Spec)
	if err == nil {
		result, err = render(job, src)
	}
	if err != nil {
		return failure(err)
	}
	size := 0
	for _, object := range result.Manifests {
		size += len(object)
	}
	if size > maxOutputBytes {
		return failure(fmt.Errorf("%s: the objects are larger than the limit of %d MiB together", job.Dir, maxOutputBytes>>20))
	}
	result.Warnings = src.Warnings
	return result
}

func render(job *Job, src *input.Source) (result Result, err error) {
	switch job.Type {
	case v1alpha1.SourceTypeDirectory:
		var found directory.Result
		found, err = directory.Render(src, job.MaxDirectoryBytes)
		result = Result{Manifests: found.Manifests, NestedManifest: found.Nested}
	case v1alpha1.SourceTypeHelm:
		result.Manifests, err = helm.Render(src)
	case v1alpha1.SourceTypeKustomize:
		result.Manifests, err = kustomize.Render(src)
	case v1alpha1.SourceTypePlugin:
		result.Manifests, err = manifest.Parse("the plugin's output", manifest.Text(job.Output))
	case DescribeHelm:
		result.Manifests = make([][]byte, 1)
		result.Manifests[0], err = helm.Describe(src)
	default:
		err = fmt.Errorf("%q is no type of source", job.Type)
	}
	return result, err
}

func failure(err error) Result {
	text := err.Error()
	// The start names the file, and the end the cause.
	if half := maxFailureBytes / 2; len(text) > maxFailureBytes {
		text = text[:half] + " … " + text[len(text)-half:]
	}
	return Result{Failure: strings.ToValidUTF8(text, "?")}
}
