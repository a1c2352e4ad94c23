#!/usr/bin/env bash
# Runs plugproof for action.yml. Inputs arrive as variables and leave as single arguments: no shell ever reads them.
set -euo pipefail

refuse() {
  echo "::error title=plugproof::$1"
  exit 2
}

# Appends each line of $1 that is not blank to `words`.
add_lines() {
  local line
  while IFS= read -r line; do
    line=${line%$'\r'}
    if [[ $line == *[![:space:]]* ]]; then words+=("$line"); fi
  done <<<"$1"
}

case ${INPUT_COMMAND:=gate} in
  gate | check | diff | report) words=("$INPUT_COMMAND") ;;
  *) refuse 'command must be gate, check, diff or report' ;;
esac

add_lines "${INPUT_TARGETS:-}"
for word in "${words[@]}"; do
  if [[ $word == -* ]]; then refuse 'a target cannot start with a dash; flags go in args'; fi
done

reports=$(mktemp -d "$RUNNER_TEMP/plugproof.XXXXXX")
words+=(--format=github)
for extension in json sarif md html xml txt; do words+=("--output=$reports/report.$extension"); done
if [[ ${INPUT_AGAINST:-} ]]; then words+=("--against=$INPUT_AGAINST"); fi
if [[ ${INPUT_SINCE:-} ]]; then words+=("--since=$INPUT_SINCE"); fi
if [[ ${INPUT_AS_VERSION:-} ]]; then words+=("--as-version=$INPUT_AS_VERSION"); fi
case ${INPUT_PACK:-false} in
  true) words+=("--pack=$reports/packages") ;;
  false) ;;
  *) refuse 'pack must be true or false' ;;
esac
if [[ ${INPUT_FAIL_ON:-} ]]; then words+=("--fail-on=$INPUT_FAIL_ON"); fi
if [[ ${INPUT_SHARD:-} ]]; then words+=("--shard=$INPUT_SHARD"); fi
if [[ ${INPUT_SIGNING_KEY:-} ]]; then words+=(--sign-env=INPUT_SIGNING_KEY "--evidence=$reports/evidence.sigstore.json"); fi
# Last, so that they may end in `--` and a server's command.
add_lines "${INPUT_ARGS:-}"

CDPATH='' cd -- "${INPUT_WORKING_DIRECTORY:-.}" 2>/dev/null || refuse 'working-directory is not a folder'
code=0
node "$GITHUB_ACTION_PATH/apps/cli/dist/plugproof.cjs" "${words[@]}" || code=$?
unset INPUT_SIGNING_KEY

if [[ -f $reports/report.txt ]]; then cat "$reports/report.txt"; fi
if [[ -f $reports/report.md ]]; then cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"; fi
if [[ -f $reports/report.json ]]; then
  {
    echo "verdict=$(node -p 'JSON.parse(fs.readFileSync(0)).verdict' <"$reports/report.json")"
    echo "reports=$reports"
    echo "json=$reports/report.json"
    if [[ -f $reports/report.sarif ]]; then echo "sarif=$reports/report.sarif"; fi
    if [[ -f $reports/evidence.sigstore.json ]]; then echo "evidence=$reports/evidence.sigstore.json"; fi
    if [[ -d $reports/packages ]]; then echo "packages=$reports/packages"; fi
  } >>"$GITHUB_OUTPUT"
fi
exit "$code"
