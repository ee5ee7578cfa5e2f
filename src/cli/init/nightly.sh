#!/bin/bash
# One night of runbook: verify, build, and offer what changed for review.
#
#   .runbook/nightly [--clone] CLUSTER [more options for `runbook verify`]
#
# The records and the updated guides go to the branch runbook/CLUSTER, one commit on top of this one. The next night
# starts from those records, whether or not the branch has been merged. The site is left in public/, and is also
# pushed to the branch $PAGES_BRANCH if that is set. The summary is left in .git/runbook-summary.md, and is copied to
# .git/runbook-review.md if a guide has changed.
#
# --clone works on a fresh clone of origin, and leaves this checkout alone.
# The status is 0 unless a guide failed or could not start: a cluster that is down is not the guides' fault.
set -euo pipefail
cd "$(dirname "$0")/.."
state=$(git rev-parse --absolute-git-dir)

if [[ ${1-} == --clone ]]; then
    shift
    rm -rf "$state/runbook-nightly"
    git clone --quiet "$(git remote get-url origin)" "$state/runbook-nightly"
    # Under scrontab this is a job, and every srun in a guide would become a step of it.
    for name in "${!SLURM_@}" "${!SLURMD_@}"; do
        [[ $name == SLURM_CONF* ]] || unset "$name"
    done
    exec "$state/runbook-nightly/$(git rev-parse --show-prefix).runbook/nightly" "$@"
fi
cluster=${1:?name a cluster, such as local}
shift

git config user.name >/dev/null || export GIT_AUTHOR_NAME=runbook GIT_COMMITTER_NAME=runbook
git config user.email >/dev/null || export EMAIL=runbook@localhost

# A record's first time is that of its run.
run_time() { sed -n '/"time"/{s/[^0-9]//g;p;q}' | cut -c 1-14; }

# Each cluster's latest records come from that cluster's branch, unless someone has committed a newer one.
git fetch --quiet --prune origin '+refs/heads/runbook/*:refs/runbook/*'
for branch in $(git for-each-ref --format='%(refname)' refs/runbook/); do
    while IFS= read -rd '' file; do
        mkdir -p "$(dirname "$file")"
        case $file in
            */"${branch##*/}".json)
                record=$(git show "$branch:./$file")
                [[ -e $file && $(run_time <"$file") > $(run_time <<<"$record") ]] || printf '%s\n' "$record" >"$file"
                ;;
            */"${branch##*/}".jsonl) git show "$branch:./$file" >>"$file" && LC_ALL=C sort -u -o "$file" "$file" ;;
        esac
    done < <(git ls-tree -rz --name-only "$branch" .runbook/records .runbook/history)
done

summary=$state/runbook-summary.md
echo "runbook could not start on $cluster." >"$summary"
rm -f "$state/runbook-review.md"
status=0
runbook verify --cluster "$cluster" --update --summary "$summary" "$@" || status=$?
((status < 128)) || exit "$status"

# A guide that did not run tonight, as under --stale, keeps the change that is still waiting for review.
branch=refs/runbook/$cluster
while IFS= read -rd '' guide; do
    record=.runbook/records/$guide/$cluster.json
    if git show "$branch:./$record" 2>/dev/null | cmp -s - "$record"; then
        git diff "$branch^" "$branch" -- "$guide" | git -C "$(git rev-parse --show-toplevel)" apply 2>/dev/null || true
    fi
done < <(git diff --relative --name-only -z "$branch^" "$branch" -- . ':!.runbook' 2>/dev/null)
runbook build --out public

# An index of its own keeps this checkout's branch and index as they are.
export GIT_INDEX_FILE=$state/runbook-index
git read-tree HEAD
git add --update -- . ':!.runbook'
offer=()
if ! git diff --cached --quiet HEAD; then
    cp "$summary" "$state/runbook-review.md"
    [[ -z ${GITLAB_CI-} ]] || offer=(-o merge_request.create -o merge_request.remove_source_branch)
fi
find .runbook \( -name "$cluster.json" -o -name "$cluster.jsonl" -o -name .gitattributes -o -name .gitignore \) \
    -exec git add --force -- {} +
commit=$(git commit-tree -p HEAD -m "Verify the guides on $cluster" -F "$summary" "$(git write-tree)")

if [[ -n ${PAGES_BRANCH-} ]]; then
    git read-tree --empty
    (cd public && git --git-dir="$state" --work-tree=. add --all --force)
    git push --quiet --force origin "$(git commit-tree -m "Publish the site" "$(git write-tree)"):refs/heads/$PAGES_BRANCH"
fi
git push --quiet --force ${offer[@]+"${offer[@]}"} origin "$commit:refs/heads/runbook/$cluster"

((status == 0 || status == 4)) || exit "$status"
