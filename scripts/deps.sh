#!/bin/sh
# deps.sh build|dist|test|slurm|bench: installs the Debian or Ubuntu packages that are missing for
# that purpose. Without root, it names them. Only "slurm" has a daemon among them.
set -eu
packages="gcc libc6-dev make pkg-config git libglib2.0-dev libjansson-dev zlib1g-dev libarchive-dev libyaml-dev
    libsqlite3-dev"
static="libacl1-dev libbz2-dev liblz4-dev liblzma-dev libxml2-dev libzstd-dev nettle-dev"
case $1 in
dist) packages="$packages $static" ;;
test)
    packages="$packages $static g++ quilt bats jq zip unzip xz-utils libarchive-tools dpkg-dev libcmocka-dev libxml2-utils verilator
        clang-14 clang-format-14 clang-tidy-14 shellcheck gcc-riscv64-unknown-elf bubblewrap strace valgrind python3
        poppler-utils tzdata sqlite3"
    # Ubuntu 22.04 has the sanitisers' libraries in clang's own packages.
    grep -qs 'jammy' /etc/os-release || packages="$packages libclang-rt-14-dev"
    ;;
slurm) packages="$packages bats jq bubblewrap munge slurmctld slurmd slurm-client" ;;
bench) packages="$packages hyperfine jq quilt time" ;;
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
sudo=
if [ "$(id -u)" != 0 ]; then
    sudo=sudo
    if ! { command -v sudo && { sudo -n true || id -nG | grep -qw 'sudo\|admin'; }; } >/dev/null 2>&1; then
        echo "These packages are missing, and installing them needs root:$missing" >&2
        exit 1
    fi
fi
echo "Installing:$missing"
$sudo apt-get update -qq
# shellcheck disable=SC2086 # a list of words
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
