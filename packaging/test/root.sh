# shellcheck shell=bash
# Fresh Debian roots in $ROOTS, and running commands in them. Sourced by packaging/test/run.

# The mirror and release that this machine's apt uses.
debian_source() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(CODENAME) $(REPO_URI)' 'Label: Debian' \
        "Codename: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sort -u | head -n 1
}

bootstrap() {
    local base=$ROOTS/base release mirror
    read -r release mirror < <(debian_source) || stop "apt knows no Debian mirror; run apt-get update."
    rm -rf --one-file-system "$base.partial"
    unshare --mount debootstrap --variant=minbase "$release" "$base.partial" "$mirror" >"$base.log" ||
        stop "debootstrap failed; see $base.log."
    # The root reaches mirrors and trusts certificates as this machine does, and starts no service.
    cp /etc/hosts "$base.partial/etc/"
    cp -L /etc/ssl/certs/ca-certificates.crt "$base.partial/etc/host-certificates.crt"
    apt-config dump Acquire::http Acquire::https Acquire::Check-Valid-Until Acquire::Check-Date \
        >"$base.partial/etc/apt/apt.conf.d/host"
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$base.partial/usr/sbin/policy-rc.d"
    echo force-unsafe-io >"$base.partial/etc/dpkg/dpkg.cfg.d/unsafe-io"
    mv "$base.partial" "$base"
}

# Makes $root a copy of the untouched base.
fresh_root() {
    [[ -d $ROOTS/base ]] || bootstrap
    rm -rf --one-file-system "${root:?}"
    cp -a "$ROOTS/base" "$root"
}

# Runs a shell script as root in $root. Its mounts and processes end with it.
as_root() {
    # shellcheck disable=SC2016
    unshare --mount --pid --fork --kill-child sh -ec '
        mount --bind "$0" "$0" && cd "$0"
        mount -t proc proc proc
        mount --rbind /sys sys
        mount --rbind /dev dev
        mount -t tmpfs tmpfs dev/shm
        pivot_root . mnt && umount -l /mnt
        exec env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \
            NODE_EXTRA_CA_CERTS=/etc/host-certificates.crt "$@"
    ' "${root:?}" "${passed_on[@]:?}" bash -euo pipefail -c "cd; $1; exit" </dev/null
}

as_user() {
    as_root "id user &>/dev/null || useradd -m user
        runuser -u user -- bash -euo pipefail -c $(printf %q "cd; $1")"
}

apt_install() {
    as_root "apt-get -qq update; apt-get -qq install -y --no-install-recommends $* >/dev/null"
}
