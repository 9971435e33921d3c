package apply

import (
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kedge-cd/kedge/internal/redact"
	"github.com/kedge-cd/kedge/internal/resource"
)

// messageLimit keeps the status of an Application with many failures within what the API server stores.
const messageLimit = 2000

// explainedError has a message that is fit to show, and the server's error for errors.Is and errors.As.
type explainedError struct {
	message string
	cause   error
}

func (e *explainedError) Error() string { return e.message }
func (e *explainedError) Unwrap() error { return e.cause }

func explain(r Request, err error) error {
	message := withoutValues(&r, err.Error())
	if len(message) > messageLimit {
		// The server quotes the patch first, and gives the cause last.
		message = strings.ToValidUTF8(message[:messageLimit/2]+" … "+message[len(message)-messageLimit/2:], "")
	}
	if strings.Contains(message, "metadata.annotations: Too long") {
		message += ". An object this large needs the sync option ServerSideApply=true"
	}
	return &explainedError{message: message, cause: err}
}

// withoutValues hides a Secret's values, which the server quotes when it cannot decode a request.
func withoutValues(r *Request, message string) string {
	if !r.Key.Is(resource.Secret) {
		return message
	}
	// A refused patch is quoted whole, with the values in more encodings than can be searched for.
	if before, quoted, found := strings.Cut(message, `patch: Invalid value: "`); found {
		message = before + "patch: it is not valid"
		if end := strings.LastIndex(quoted, `": `); end >= 0 {
			message = before + "patch: " + quoted[end+len(`": `):]
		}
	}
	objects := []map[string]any{r.Object}
	if r.Live != nil {
		objects = append(objects, r.Live.Decode())
	}
	var values []string
	for _, object := range objects {
		for _, field := range []string{"data", "stringData"} {
			values = append(values, valuesIn(object[field])...)
		}
	}
	return redact.Text(message, values...)
}

func valuesIn(value any) []string {
	switch value := value.(type) {
	case string:
		decoded, _ := base64.StdEncoding.DecodeString(value)
		return []string{value, string(decoded)}
	case int64:
		return []string{strconv.FormatInt(value, 10)}
	case float64:
		return []string{strconv.FormatFloat(value, 'g', -1, 64), strconv.FormatFloat(value, 'f', -1, 64)}
	case map[string]any:
		return valuesIn(slices.Collect(maps.Values(value)))
	case []any:
		var all []string
		for _, entry := range value {
			all = append(all, valuesIn(entry)...)
		}
		return all
	}
	return nil
}
