package port

import "context"

type encodedReplyKey struct{}

// EncodedReply is nil unless the call came by REST. A handler may then give it the reply's JSON, which spares a large
// one its conversion to a message and back. That passes no redactor, so its type must have no field for a credential.
func EncodedReply(ctx context.Context) func(data []byte) {
	reply, _ := ctx.Value(encodedReplyKey{}).(func([]byte))
	return reply
}
