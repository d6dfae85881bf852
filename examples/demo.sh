#!/bin/sh
# The main job on a scratch copy of slugify/, with a scratch state folder. Needs `specharness` and
# pytest on PATH. Given a folder, it works there and leaves the project and its ledger behind.
set -eu

scratch=${1:-$(mktemp -d)}
[ $# -gt 0 ] || trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch"
cp -R "$(dirname "$0")/slugify" "$scratch/slugify"
cd "$scratch/slugify"
unset SPECHARNESS_LEDGER SPECHARNESS_ACTOR
export SPECHARNESS_HOME="${PWD%/*}/state"

step() { printf '\n== %s\n' "$1"; }

exits() {
    expected=$1
    shift
    printf '$ %s\n' "$*"
    "$@" && status=0 || status=$?
    [ "$status" = "$expected" ] || { echo "expected exit $expected, got $status" >&2; exit 1; }
}

step "The operator freezes the spec."
exits 0 specharness start spec.md --as operator

step "The agent says it is done. It is not."
exits 1 specharness finalize --check --as agent

step "The agent repairs the code, and the completion is signed."
cat > slugify.py <<'PYTHON'
import re
import unicodedata


def slugify(title: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[a-z0-9]+", plain.lower()))
PYTHON
exits 0 specharness finalize --check --as agent

step "One more edit, and the evidence is stale."
printf '\n\n__all__ = ["slugify"]\n' >> slugify.py
exits 1 specharness status --as agent

step "Checked again, it is signed again."
exits 0 specharness finalize --check --as agent

step "An auditor replays the ledger to see who signed."
exits 0 specharness audit
