package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const isolatedVariable = "KEDGE_SANDBOX_ISOLATED"

// Isolate starts this program over in a network namespace that has only loopback, and exits as that copy does. It
// returns nil in the copy alone. Nothing can be downloaded there, so get the sandbox's programs first.
func Isolate(ctx context.Context) error {
	if os.Getenv(isolatedVariable) != "" {
		if err := onlyLoopback(); err != nil {
			return err
		}
		return raiseLoopback()
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, os.Args[1:]...)
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	// Pdeathsig follows the thread that started the copy.
	runtime.LockOSThread()
	if err := cmd.Run(); err != nil && cmd.ProcessState == nil {
		runtime.UnlockOSThread()
		return fmt.Errorf("enter a network namespace, for which the system must allow user namespaces: %w", err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
	return nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	if err = errors.Join(err, unix.Close(socket)); err != nil {
		return fmt.Errorf("bring loopback up: %w", err)
	}
	return nil
}
