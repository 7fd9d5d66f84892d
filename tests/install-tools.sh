#!/bin/sh
# Installs the programs that tests need and pip lacks, where that is possible. Usage: install-tools.sh VENV
# A test whose program is still missing is skipped, or fails under CI=true.
venv=$(cd "$1" && pwd) || exit
PATH="$venv/bin:$PATH"
has() { command -v "$1" >/dev/null; }

if ! has actionlint; then
    # actionlint passes the scripts of a workflow to shellcheck.
    has micromamba &&
        micromamba create --yes --quiet --prefix "$venv/tools" --override-channels -c conda-forge actionlint shellcheck &&
        ln -sf ../tools/bin/actionlint ../tools/bin/shellcheck "$venv/bin/" ||
        echo "actionlint was not installed: put it or micromamba on PATH." >&2
fi

if ! has chromium && ! has chromium-browser && ! has google-chrome; then
    [ "$(id -u)" = 0 ] && has apt-get && apt-get update -qq &&
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium >/dev/null ||
        echo "Chromium was not installed: put chromium or google-chrome on PATH." >&2
fi

if ! has husky || ! has lefthook; then
    # The link goes to lefthook's own binary, since its wrapper would start Node for every hook.
    has npm && npm install --silent --no-save --ignore-scripts --prefix "$venv/npm" husky@9.1.7 lefthook@2.3.3 &&
        ln -sf ../npm/node_modules/.bin/husky "$venv"/npm/node_modules/lefthook-*/bin/lefthook "$venv/bin/" ||
        echo "husky and lefthook were not installed: put them or npm on PATH." >&2
fi
