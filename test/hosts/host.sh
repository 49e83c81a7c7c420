#!/bin/bash
# The first process of a test host: it sets the host up, and then runs what agent.sh asks for, as sshd would.
set -eu
root=/run/hosts
hostname "$1"
for folder in /mnt /tmp /dev/shm; do mount -t tmpfs none $folder; done
mkdir /mnt/work /mnt/shared
mount --bind "$root/$1" /mnt/work
mount --bind $root/shared /mnt/shared
umount --lazy /sys
mount -t sysfs none /sys
cd /mnt/work

mkfifo "$root/$1.requests"
while read -r reply; do
    {
        status=0
        env -i PATH="$PATH" HOME=/tmp setsid sh -c "$(<"$reply.command")" 3>&- 4>&- </dev/null || status=$?
        echo $status >&3
    } 3>"$reply" &
done 4<>"$root/$1.requests" <&4
