#!/usr/bin/env bash
# Gives a GitHub-hosted Linux runner a sandbox. A self-hosted one belongs to its owner and is left as it is.
# Nothing here can fail the job: without a sandbox, plugproof starts nothing and says what is missing.
set -u
[[ ${RUNNER_OS:-} == Linux && ${RUNNER_ENVIRONMENT:-} == github-hosted ]] || exit 0

as_root() {
  if ((EUID == 0)); then "$@"; else sudo -n "$@"; fi
}

install_tools() {
  as_root apt-get install -qq --yes --no-install-recommends bubblewrap strace >/dev/null
}

if ! command -v bwrap >/dev/null || ! command -v strace >/dev/null; then
  install_tools || { as_root apt-get update -qq && install_tools; } ||
    echo '::warning title=plugproof::Could not install bubblewrap and strace'
fi

# Ubuntu 24.04 gives an unprivileged user namespace no capabilities, so nothing can be mounted in it.
restriction=kernel.apparmor_restrict_unprivileged_userns
if [[ $(sysctl -n "$restriction" 2>/dev/null) == 1 ]]; then
  as_root sysctl -q -w "$restriction=0" || echo '::warning title=plugproof::Could not allow user namespaces'
fi
