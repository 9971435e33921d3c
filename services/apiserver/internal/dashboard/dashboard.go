// Package dashboard serves the web application that `make web` builds into files/dist.
package dashboard

import (
	"crypto/rand"
	"embed"
	"html"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
)

//go:embed files
var embedded embed.FS

// policy is sent beside server.content.security.policy, which says who may frame a page. A browser enforces both.
// Libraries write their themes into <style> elements, and are given the nonce for it. Scripts get none.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-NONCE'; img-src 'self' data:; font-src 'self'; " +
	"connect-src 'self'; base-uri 'self'; form-action 'self'"

// Site is what a page must know before its first call.
type Site struct {
	// Path is the one that browsers see the server under.
	Path string
	// AnonymousNamespace is the control namespace if there is anonymous access, and otherwise empty. Permissions are asked
	// for by names that depend on it, and the API tells it only to those who have signed in.
	AnonymousNamespace string
}

// Handler serves the built files, and the page for any other path, since the page has routes of its own.
func Handler(site func() Site) http.Handler { return newHandler(embedded, site) }

type handler struct {
	files fs.FS
	page  string
	site  func() Site
}

func newHandler(files fs.FS, site func() Site) *handler {
	page, err := fs.ReadFile(files, "files/dist/index.html")
	if err != nil {
		page, _ = embedded.ReadFile("files/unbuilt.html")
	}
	return &handler{files: files, page: string(page), site: site}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, accept := path.Join("files/dist", path.Clean("/"+r.URL.Path)), r.Header.Get("Accept")
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		http.NotFound(w, r)
	case path.Base(name) != "index.html" && h.has(name):
		h.serveFile(w, r, name)
	case strings.HasPrefix(r.URL.Path, "/assets/"), accept != "" && !strings.Contains(accept, "text/html") && accept != "*/*":
		http.NotFound(w, r)
	default:
		h.servePage(w)
	}
}

func (h *handler) has(name string) bool {
	info, err := fs.Stat(h.files, name)
	return err == nil && !info.IsDir()
}

func (h *handler) serveFile(w http.ResponseWriter, r *http.Request, name string) {
	header := w.Header()
	// A reply that also renews a session is already marked as not to be stored.
	if header.Get("Cache-Control") == "" {
		header.Set("Cache-Control", "max-age=3600")
		if strings.HasPrefix(r.URL.Path, "/assets/") {
			// Its name has a hash of its content.
			header.Set("Cache-Control", "public, max-age=31536000, immutable")
		}
	}
	header.Add("Vary", "Accept-Encoding")
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") && h.has(name+".gz") {
		header.Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
		header.Set("Content-Encoding", "gzip")
		name += ".gz"
	}
	http.ServeFileFS(w, r, h.files, name)
}

func (h *handler) servePage(w http.ResponseWriter) {
	site, nonce, header := h.site(), rand.Text(), w.Header()
	header.Add("Content-Security-Policy", strings.Replace(policy, "NONCE", nonce, 1))
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Cache-Control", "no-store")
	// Addresses hold the names of Applications.
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Permissions-Policy", "camera=(), microphone=(), geolocation=()")
	base := url.URL{Path: strings.TrimSuffix(site.Path, "/") + "/"}
	_, _ = io.WriteString(w, strings.NewReplacer(
		`<base href="/"`, `<base href="`+html.EscapeString(base.EscapedPath())+`"`,
		`name="anonymous-namespace" content=""`, `name="anonymous-namespace" content="`+html.EscapeString(site.AnonymousNamespace)+`"`,
		`nonce="NONCE"`, `nonce="`+nonce+`"`,
	).Replace(h.page))
}
