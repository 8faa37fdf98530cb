#!/usr/bin/env bash
# Shared by the scripts here. They run as root, from the checkout, and clean up after themselves.

if ((EUID != 0)); then
  echo "$0 makes root file systems, so it must run as root." >&2
  exit 3
fi
# Mounts end with the script, so the clean-up cannot follow one out of the scratch folder.
if [[ ${RASTERD_SCRATCH:-} == "" ]]; then
  RASTERD_SCRATCH=$(mktemp -d -p "${TMPDIR:-/var/tmp}")
  export RASTERD_SCRATCH
  trap 'rm -rf --one-file-system "$RASTERD_SCRATCH"' EXIT
  unshare --mount "$0" "$@"
  exit
fi
scratch=$RASTERD_SCRATCH

own_release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
release=$own_release
ccache=
while (($#)); do
  case $1=${2:-} in
    --release=?*) release=$2 ;;
    --ccache=?*) ccache=$(realpath -e "$2") ;;
    *)
      echo "Usage: $0 [--release CODENAME] [--ccache FOLDER]" >&2
      exit 2
      ;;
  esac
  shift 2
done
export ccache

cd "$(dirname "$(realpath "$0")")/../.." || exit
deploy/install-packages container

step() { echo "== $*"; }

fail() {
  echo "Failed: $*" >&2
  exit 1
}

# Writes $scratch/base.tar: a minimal system of $release, from this machine's package sources.
# The arguments go to mmdebstrap.
make_base() {
  local origin
  origin=$(sed -n 's/^ID=//p' /etc/os-release)
  step "A minimal $origin $release"
  # shellcheck disable=SC2016 # apt expands these
  apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    "Origin: ${origin^}" 'Created-By: Packages' |
    sed "s/ $own_release\b/ $release/" | sort -u >"$scratch/sources.list"
  [[ -s $scratch/sources.list ]] || fail "apt knows no package sources. Run apt-get update."
  if [[ $ccache && $release == "$own_release" ]]; then
    # What this machine compiled fits only its C headers. Another release adds its own to the cache.
    # shellcheck disable=SC2016 # dpkg-query expands this
    dpkg-query -W -f 'Package: src:glibc\nPin: version ${Version}\nPin-Priority: 1001\n' libc6-dev \
      >"$scratch/pin"
    set -- "$@" --setup-hook="upload $scratch/pin /etc/apt/preferences"
  fi
  # Without the hook, usrmerge comes in with 49 MB of Perl, which Debian's images do not have.
  mmdebstrap --quiet --variant=minbase --hook-dir=/usr/share/mmdebstrap/hooks/merged-usr "$@" \
    --dpkgopt=force-unsafe-io "$release" "$scratch/base.tar" "$scratch/sources.list"
}
