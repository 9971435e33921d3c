package redisconn_test

import (
	"testing"

	"github.com/kedge-cd/kedge/internal/redisconn"
	"github.com/kedge-cd/kedge/internal/sandbox"
)

func TestThePasswordComesFromTheEnvironment(t *testing.T) {
	redis := sandbox.TestRedis(t)
	admin := redisconn.New(redisconn.Server{Address: redis.Address})
	defer admin.Close()
	if err := admin.ConfigSet(t.Context(), "requirepass", "right").Err(); err != nil {
		t.Fatal(err)
	}
	for _, password := range []string{"", "wrong", "right"} {
		t.Setenv("REDIS_PASSWORD", password)
		client := redisconn.New(redisconn.Server{Address: redis.Address})
		if err := client.Ping(t.Context()).Err(); (err == nil) != (password == "right") {
			t.Errorf("the password %q gave %v", password, err)
		}
		_ = client.Close()
	}
}
