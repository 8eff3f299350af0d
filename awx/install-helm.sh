#!/bin/sh
# Puts Helm into the folder $1, for the execution environment. HELM_MIRROR names another place to fetch it from.
set -eu

version=3.19.0
case $(uname -m) in
    x86_64) platform=linux-amd64 sha256=a7f81ce08007091b86d8bd696eb4d86b8d0f2e1b9f6c714be62f82f96a594496 ;;
    aarch64) platform=linux-arm64 sha256=440cf7add0aee27ebc93fada965523c1dc2e0ab340d4348da2215737fc0d76ad ;;
    *) echo "No Helm is pinned for $(uname -m). Add its checksum to $0." >&2 && exit 1 ;;
esac

archive=$(mktemp)
trap 'rm -f "$archive"' EXIT
curl --fail --silent --show-error --location --output "$archive" \
    "${HELM_MIRROR:-https://get.helm.sh}/helm-v$version-$platform.tar.gz"
echo "$sha256  $archive" | sha256sum --check --quiet
tar --extract --gzip --file "$archive" --no-same-owner --strip-components 1 --directory "$1" "$platform/helm"
