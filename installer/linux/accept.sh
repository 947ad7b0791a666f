#!/usr/bin/env bash
# Tries a built application as an offline workstation would run it: in a network namespace with no interface, with no
# Python in reach, as an ordinary user whose name and home folder are not ASCII. A .deb is installed, tried and removed.
#
#     sudo installer/linux/accept.sh dist/voxcase OUT      (or dist/voxcase_*.deb)
#
# OUT gets the self-test's record, its PDFs and a screenshot. It needs Xvfb, xdotool and ImageMagick.
set -euo pipefail

if [ "${1:-}" != --inside ]; then
    [ $# = 2 ] || { sed -n '2,7s/^# \?//p' "$0"; exit 2; }
    application=$(realpath "$1")
    mkdir -p "$2"
    if [[ $application == *.deb ]]; then
        ! dpkg --status voxcase &>/dev/null || { echo "Remove the installed voxcase package first."; exit 1; }
        trap 'dpkg --purge voxcase' EXIT
        apt-get install --yes --quiet=2 --no-install-recommends "$application"
        desktop-file-validate /usr/share/applications/voxcase.desktop
    fi
    unshare --net --mount --pid --fork --mount-proc "$(realpath "$0")" --inside "$application" "$(realpath "$2")"
    if [[ $application == *.deb ]]; then
        trap - EXIT
        dpkg --remove voxcase
        left=$(compgen -G /opt/voxcase || compgen -G /usr/bin/voxcase || compgen -G '/usr/share/*/voxcase*' || true)
        [ -z "$left" ] || { echo "Removal left $left"; exit 1; }
    fi
    echo "Accepted."
    exit
fi

application=$2 out=$3 repository=$(realpath "$(dirname "$0")/../..")
home="/home/Zoë Müller 张" uid=4711

# Every mount is this namespace's own, and goes when it ends.
mount -t tmpfs none /mnt
mkdir /mnt/out /mnt/home /mnt/empty
mount --bind "$out" /mnt/out
install -m 644 "$(printf '%s\n' "$repository"/tests/compatibility/samples/*/bundle.zip | sort -V | tail -1)" /mnt/bundle.zip
if [[ $application == *.deb ]]; then
    program=/usr/bin/voxcase
else
    cp -a "$application" /mnt/home/Prögramm
    program="$home/Prögramm/voxcase"
fi
chown -R $uid:$uid /mnt/home
{ cat /etc/passwd; echo "zoë:x:$uid:$uid::$home:/bin/sh"; } >/mnt/passwd
mount --bind /mnt/passwd /etc/passwd
cd /
for hidden in "$repository" /usr/lib/python3* /usr/local/lib/python3* /opt/hostedtoolcache /root /home /tmp; do
    if [ -d "$hidden" ]; then mount -t tmpfs none "$hidden"; fi
done
mkdir "$home"
mount --bind /mnt/home "$home"
cd "$home"

as_user=(setpriv --reuid "$uid" --regid "$uid" --clear-groups env -i HOME="$home" PATH=/mnt/empty LANG=C.UTF-8)
voxcase() { "${as_user[@]}" "$program" "$@"; }
fail() { echo "Not accepted: $1"; exit 1; }

echo "== No interface is up, and there is none but the loopback"
[ "$(grep -c : /proc/net/dev)" = 1 ] || fail "the namespace has an interface"

echo "== Self-test"
voxcase selftest --out Berichte | tee /mnt/out/selftest.txt | tail -1
cp Berichte/*.pdf /mnt/out

echo "== A disclosure bundle is reproduced"
voxcase reproduce /mnt/bundle.zip | tail -1

echo "== What needs torch says so"
{ voxcase system install campplus 2>&1 || true; } | grep "leaves out" || fail "no sentence about what is left out"

echo "== The window opens on the demonstration, and closes"
Xvfb :1 -screen 0 1440x900x24 -ac -nolisten tcp &>/dev/null &
export DISPLAY=:1
until xdotool getmouselocation &>/dev/null; do sleep 0.2; done
"${as_user[@]}" DISPLAY=:1 "$program" window --system builtin --demo &>/mnt/out/window.log &
window=$!
timeout 120 xdotool search --sync --onlyvisible --name '^Voxcase: synthetic' >/dev/null || fail "no window: see window.log"
sleep "${SETTLE_S:-20}"
import -window root /mnt/out/window.png
kill -INT $window
wait $window || fail "the window did not close cleanly: see window.log"
! grep Traceback /mnt/out/window.log || fail "the window met a fault: see window.log"
[ -f .local/share/voxcase/workspace-demonstration/workspace.db ] || fail "no workspace in the user's home"
