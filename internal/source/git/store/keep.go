package store

import (
	"errors"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/kedge-cd/kedge/internal/source"
)

// MaxDepth bounds the nesting of folders.
const MaxDepth = 512

// Has reports whether the pack holds a commit or a tag.
func (p *Pack) Has(id plumbing.Hash) bool { return p.objects.Has(Commit, id) || p.objects.Has(Tag, id) }

// Whole is false if an object was left out for its size. KeepSnapshot then takes any missing file for that one.
func (p *Pack) Whole() bool { return !p.oversize }

// KeepSnapshot copies a commit, or a tag and its commit, to the store with all its files. It gives ErrMissing
// if one of them is neither in the pack nor in the store.
func (p *Pack) KeepSnapshot(id plumbing.Hash) error {
	commit, err := p.keepTags(id)
	if err != nil {
		return err
	}
	if p.objects.Has(Tree, commit) || p.objects.Has(Blob, commit) {
		return source.Invalidf("the object %s is not a commit", commit)
	}
	if err := p.keep(Commit, commit); err != nil {
		return err
	}
	links, err := p.into.Links(Commit, commit)
	if err != nil {
		return err
	}
	if err := p.keepTree(links[0], 0); err != nil {
		return err
	}
	return p.into.Put(Snapshot, commit, nil)
}

// KeepHistory copies a commit, or a tag and its commit, to the store with its ancestors, but without files.
// Ancestors that the host itself lacks stay missing.
func (p *Pack) KeepHistory(id plumbing.Hash) error {
	tip, err := p.keepTags(id)
	if err != nil {
		return err
	}
	complete := true
	for queue := []plumbing.Hash{tip}; len(queue) > 0; queue = queue[1:] {
		commit := queue[0]
		if p.walked[commit] || p.into.Has(History, commit) {
			continue
		}
		p.walked[commit] = true
		err := p.keep(Commit, commit)
		if errors.Is(err, ErrMissing) {
			complete = false
			continue
		}
		if err != nil {
			return err
		}
		links, err := p.into.Links(Commit, commit)
		if err != nil {
			return err
		}
		queue = append(queue, links[1:]...)
	}
	if p.gaps = p.gaps || !complete; p.gaps {
		return nil
	}
	return p.into.Put(History, tip, nil)
}

// keepTags copies a chain of annotated tags, and returns what the last points to.
func (p *Pack) keepTags(id plumbing.Hash) (plumbing.Hash, error) {
	for p.objects.Has(Tag, id) || p.into.Has(Tag, id) {
		if err := p.keep(Tag, id); err != nil {
			return id, err
		}
		links, err := p.into.Links(Tag, id)
		if err != nil {
			return id, err
		}
		id = links[0]
	}
	return id, nil
}

// keepTree writes a tree after all that is below it. So a stored tree is whole, even after a crash, and
// an unchanged folder costs nothing.
func (p *Pack) keepTree(id plumbing.Hash, depth int) error {
	if p.into.Has(Tree, id) {
		return nil
	}
	if depth > MaxDepth {
		return source.Invalidf("folders are nested deeper than the limit of %d", MaxDepth)
	}
	content, err := p.objects.Get(Tree, id)
	if errors.Is(err, ErrMissing) && p.oversize {
		return source.Invalidf("a folder's listing is over the limit of %s (--max-file-size)", FormatSize(p.limits.File))
	}
	if err != nil {
		return err
	}
	entries, err := ParseTree(id, content)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		switch entry.Mode {
		case filemode.Submodule:
		case filemode.Dir:
			err = p.keepTree(entry.Hash, depth+1)
		default:
			err = p.keep(Blob, entry.Hash)
			if errors.Is(err, ErrMissing) && (p.oversize || p.into.Has(Oversize, entry.Hash)) {
				err = p.into.Put(Oversize, entry.Hash, nil)
			}
		}
		if err != nil {
			return err
		}
	}
	return p.into.Put(Tree, id, content)
}

func (p *Pack) keep(kind Kind, id plumbing.Hash) error {
	if p.into.Has(kind, id) {
		return nil
	}
	content, err := p.objects.Get(kind, id)
	if err != nil {
		return err
	}
	return p.into.Put(kind, id, content)
}
