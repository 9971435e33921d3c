#!/bin/sh
# Starts one half of a Redis node: `redis-node.sh redis|sentinel [more arguments of redis-server]`.
#   NODES     every node as HOST:REDIS_PORT:SENTINEL_PORT, with spaces between them
#   POD_NAME  ends in this node's place in that list, counted from 0
# Nothing is stored between starts, so the other Sentinels are asked who is master. If none answers, the first node is.
set -eu
role=$1
shift
export REDISCLI_AUTH="$REDIS_PASSWORD"

count=0 master=
for node in $NODES; do
  host=${node%%:*} ports=${node#*:}
  if [ "$count" = 0 ]; then first="$host ${ports%:*}"; fi
  if [ "$count" = "${POD_NAME##*-}" ]; then
    self=$host redis_port=${ports%:*} sentinel_port=${ports#*:}
  elif [ -z "$master" ]; then
    # An error comes on standard output too, but has no port for a second line.
    master=$(timeout 5 redis-cli -h "$host" -p "${ports#*:}" sentinel get-master-addr-by-name kedge 2>/dev/null |
      tr '\n' ' ' | grep -E '^[^ ]+ [0-9]+ $') || true
  fi
  count=$((count + 1))
done
master=${master:-$first}
master=${master% }

if [ "$role" = redis ]; then
  if [ "$master" != "$self $redis_port" ]; then set -- "$@" --replicaof "${master% *}" "${master#* }"; fi
  exec redis-server "$@" --port "$redis_port" --replica-announce-ip "$self" --masterauth "$REDIS_PASSWORD" \
    --repl-diskless-load swapdb --repl-diskless-sync-delay 0
fi

# With a fixed id, a Sentinel that comes back is not counted twice.
umask 077
password=$(printf %s "$REDIS_PASSWORD" | sed 's/[\\"]/\\&/g')
cat >sentinel.conf <<CONFIG
port $sentinel_port
requirepass "$password"
sentinel myid $(printf %s "$self:$sentinel_port" | sha1sum | cut -c1-40)
sentinel resolve-hostnames yes
sentinel announce-hostnames yes
sentinel announce-ip $self
sentinel monitor kedge $master $((count / 2 + 1))
sentinel auth-pass kedge "$password"
sentinel down-after-milliseconds kedge 3000
sentinel failover-timeout kedge 10000
CONFIG
exec redis-server "$PWD/sentinel.conf" --sentinel "$@"
