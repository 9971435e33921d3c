package dashboard

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

var built = fstest.MapFS{
	"files/dist/index.html":       {Data: []byte(`<base href="/" /><meta nonce="NONCE" /><meta name="anonymous-namespace" content="" />`)},
	"files/dist/assets/a-1.js":    {Data: []byte("plain")},
	"files/dist/assets/a-1.js.gz": {Data: []byte("packed")},
	"files/other.txt":             {Data: []byte("outside")},
}

func ask(t *testing.T, files fstest.MapFS, site Site, request string, header http.Header) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(request, " ")
	r, w := httptest.NewRequestWithContext(t.Context(), method, target, nil), httptest.NewRecorder()
	r.Header = header
	newHandler(files, func() Site { return site }).ServeHTTP(w, r)
	return w
}

func TestRoutes(t *testing.T) {
	const page, forever = `<base href="/" />`, "public, max-age=31536000, immutable"
	for _, c := range []struct {
		request        string
		header         http.Header
		code           int
		body, cache    string
		kind, encoding string
	}{
		{"GET /", nil, 200, page, "no-store", "text/html", ""},
		{"GET /index.html", nil, 200, page, "no-store", "text/html", ""},
		{"GET /applications/argocd/a.js", http.Header{"Accept": {"text/html,*/*;q=0.8"}}, 200, page, "no-store", "text/html", ""},
		{"GET /../other.txt", nil, 200, page, "no-store", "text/html", ""},
		{"GET /assets/a-1.js", nil, 200, "plain", forever, "javascript", ""},
		{"GET /assets/a-1.js", http.Header{"Accept-Encoding": {"gzip, br"}}, 200, "packed", forever, "javascript", "gzip"},
		{"GET /assets/a-0.js", nil, 404, "404", "", "text/plain", ""},
		{"GET /assets/", nil, 404, "404", "", "text/plain", ""},
		{"GET /favicon.ico", http.Header{"Accept": {"image/webp,*/*;q=0.8"}}, 404, "404", "", "text/plain", ""},
		{"POST /applications", nil, 404, "404", "", "text/plain", ""},
	} {
		w := ask(t, built, Site{Path: "/"}, c.request, c.header)
		h := w.Header()
		if w.Code != c.code || !strings.HasPrefix(w.Body.String(), c.body) || h.Get("Cache-Control") != c.cache ||
			!strings.Contains(h.Get("Content-Type"), c.kind) || h.Get("Content-Encoding") != c.encoding {
			t.Errorf("%s with %v: got %d %q, with %v", c.request, c.header, w.Code, w.Body, h)
		}
	}
}

func TestPageHasItsSiteAndANonceOfItsOwn(t *testing.T) {
	seen := map[string]bool{}
	for range 2 {
		w := ask(t, built, Site{Path: `/c d"<`, AnonymousNamespace: "argocd"}, "GET /map", nil)
		nonce := regexp.MustCompile(`'nonce-(\w{20,})'`).FindStringSubmatch(w.Header().Get("Content-Security-Policy"))
		if nonce == nil || seen[nonce[1]] {
			t.Fatalf("no new nonce in %v", w.Header())
		}
		seen[nonce[1]] = true
		want := `<base href="/c%20d%22%3C/" /><meta nonce="` + nonce[1] + `" /><meta name="anonymous-namespace" content="argocd" />`
		if w.Body.String() != want {
			t.Errorf("got %s, want %s", w.Body, want)
		}
	}
}

func TestUnbuiltSaysHowToBuild(t *testing.T) {
	if w := ask(t, nil, Site{Path: "/"}, "GET /applications", nil); w.Code != http.StatusOK || !strings.Contains(w.Body.String(), "make build") {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}
