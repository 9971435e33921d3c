package port

import (
	"io"
	"net/http"
	"time"
)

const (
	lingerTime = 5 * time.Second
	// drainedBody is how much of an unread body net/http drops by itself.
	drainedBody = 256 << 10
)

// lingering returns the request for a handler, and a function that sends the handler's answer and then drops the
// rest of the body. To close the connection at once would reset it, and a client that is still writing would never
// read why it was refused. One that sent Expect waits for the answer instead.
func lingering(w http.ResponseWriter, r *http.Request) (_ *http.Request, linger func()) {
	if r.ProtoMajor > 1 || (r.ContentLength >= 0 && r.ContentLength < drainedBody) {
		return r, func() {}
	}
	// net/http judges the connection by the original's body, and a closed one cannot be drained.
	inner := r.WithContext(r.Context())
	inner.Body = io.NopCloser(r.Body)
	return inner, func() {
		control := http.NewResponseController(w)
		if r.Header.Get("Expect") == "" && control.SetReadDeadline(time.Now().Add(lingerTime)) == nil && control.Flush() == nil {
			_, _ = io.Copy(io.Discard, r.Body)
		}
	}
}
