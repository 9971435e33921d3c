package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// ErrNobody means that a question has nobody to answer it.
var ErrNobody = errors.New("there is no terminal to ask on")

// Ask reads one line from a terminal.
func (p *Printer) Ask(ctx context.Context, in io.Reader, question string) (string, error) {
	if !Is(in) {
		return "", ErrNobody
	}
	p.Raw(oneLine(question))
	return interruptible(ctx, func() (string, error) {
		// A terminal gives one line for each read, so nothing is taken from the next question.
		line := make([]byte, 4096)
		n, err := in.Read(line)
		if errors.Is(err, io.EOF) {
			p.Line()
			err = nil
		}
		return strings.TrimSpace(string(line[:n])), err
	})
}

// AskSecret is Ask without an echo.
func (p *Printer) AskSecret(ctx context.Context, in io.Reader, question string) (string, error) {
	if !Is(in) {
		return "", ErrNobody
	}
	fd := int(in.(*os.File).Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	// An interrupted read would leave the echo off.
	defer func() { _ = term.Restore(fd, state) }()
	defer p.Line()
	p.Raw(oneLine(question))
	return interruptible(ctx, func() (string, error) {
		secret, err := term.ReadPassword(fd)
		return string(secret), err
	})
}

func interruptible(ctx context.Context, read func() (string, error)) (string, error) {
	var (
		text string
		err  error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		text, err = read()
	}()
	select {
	case <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
