package resource

import (
	"cmp"
	"strings"
)

// SplitImage keeps a tag and a digest together as the version, since the digest decides and the tag tells.
func SplitImage(image string) (name, version string) {
	name, digest, pinned := strings.Cut(image, "@")
	// A colon before the last slash belongs to the registry's port.
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		name, version = name[:colon], name[colon+1:]
	}
	if pinned {
		return name, strings.TrimPrefix(version+"@"+digest, "@")
	}
	return name, cmp.Or(version, "latest")
}
