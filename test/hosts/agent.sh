#!/bin/bash
# Stands in for ssh: it passes no environment on, its command outlives it, and it hangs while the link is down.
#   agent.sh HOST COMMAND...
root=/run/hosts host=$1
await_link() { while [[ -e $root/$host.unplugged || -e $root/$HOSTNAME.unplugged ]]; do sleep 0.5; done; }

await_link
if [ ! -p "$root/$host.requests" ]; then
    echo "agent: $host refuses the connection" >&2
    exit 255
fi
reply=$root/calls/$HOSTNAME-$$-$RANDOM
mkfifo "$reply"
echo "${*:2}" >"$reply.command"
echo "$reply" >"$root/$host.requests"
read -r status <"$reply"
await_link
exit "${status:-255}"
