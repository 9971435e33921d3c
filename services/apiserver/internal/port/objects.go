package port

import "context"

type objectReplyKey struct{}

// ObjectReply is nil unless the call came by REST. A handler may then give it the Go object whose JSON is the reply,
// which spares a large one its conversion to a message and back. The object passes no redactor, so its type must
// have no field for a credential.
func ObjectReply(ctx context.Context) func(object any) {
	reply, _ := ctx.Value(objectReplyKey{}).(func(any))
	return reply
}
