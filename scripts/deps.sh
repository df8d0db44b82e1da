#!/bin/sh
# deps.sh build|test|bench: installs the Debian or Ubuntu packages that are missing for that purpose.
set -eu
packages="gcc libc6-dev make pkg-config libglib2.0-dev libjansson-dev zlib1g-dev libarchive-dev quilt"
case $1 in
test)
    packages="$packages g++ git bats jq zip unzip dpkg-dev libcmocka-dev libxml2-utils verilator clang
        libclang-rt-dev clang-format clang-tidy shellcheck gcc-riscv64-unknown-elf bubblewrap
        munge slurmctld slurmd slurm-client"
    ;;
bench) packages="$packages hyperfine jq time" ;;
esac

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu; see that the equivalents of these are installed: $packages"
    exit 0
fi
missing=
for package in $packages; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0
echo "Installing:$missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086 # a list of words
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
