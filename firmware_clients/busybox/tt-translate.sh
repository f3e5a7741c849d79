#!/bin/sh
# Translates UTF-8 text with nothing but BusyBox. It prints a translation only when it is complete.
#
#   [TT_KEY_FILE=FILE] tt-translate.sh HOST[:PORT] SOURCE TARGET [TEXT]
#
# SOURCE may be auto. Without TEXT it reads standard input.
set -u
export LC_ALL=C

fail() {
    echo "tt-translate.sh: $2" >&2
    exit "$1"
}

[ $# = 3 ] || [ $# = 4 ] || fail 2 "usage: HOST[:PORT] SOURCE TARGET [TEXT]"
host=${1%:*} port=2323 source=$2 target=$3
[ "$host" = "$1" ] || port=${1##*:}
for language in "$source" "$target"; do
    case $language in
    "" | *[!A-Za-z0-9_-]*) fail 2 "a language is a code, such as en or zh-Hant" ;;
    esac
done

key=
if [ -n "${TT_KEY_FILE:-}" ]; then
    [ -r "$TT_KEY_FILE" ] || fail 1 "cannot read $TT_KEY_FILE"
    bom=$(printf '\357\273\277')
    key=$(tr -d '\000-\037\177\377' <"$TT_KEY_FILE")
    key=${key#"$bom"}
fi

# Every line end becomes LF, and every byte that the server would act on becomes CAN.
# The last dot keeps the shell from trimming blank lines.
cr=$(printf '\r') can=$(printf '\030')
text=$(
    if [ $# = 4 ]; then printf '%s\n' "$4"; else cat; fi |
        tr '\000\003\010\021\023\177\377' '\030\030\030\030\030\030\030' |
        awk -v cr="$cr" '{ sub(cr "$", ""); gsub(cr, "\n"); print }'
    echo .
)
text=${text%.}
case $text in
*"$can"*) fail 1 "the text has a control character, or is not UTF-8" ;;
"") exit 0 ;;
esac

request() {
    [ -z "$key" ] || printf 'AUTH %s\n' "$key"
    printf 'TRANSLATE %s %s charset=utf-8\n\n' "$source" "$target"
    printf '%s' "$text" | sed 's/^\./../'
    printf '.\nQUIT\n'
}

nc=nc
if ! [ -x "$(command -v nc)" ]; then
    busybox nc --help >/dev/null 2>&1 || fail 1 "nc is not installed"
    nc="busybox nc"
fi
# Not every BusyBox has timeout, and not every nc has -w.
limit=
command -v timeout >/dev/null && limit="timeout ${TT_TIMEOUT:-600}"

request | $limit $nc "$host" "$port" | tr -d '\r' |
    awk -v skip="${key:+1}" -v due="$(printf '%s' "$text" | wc -l)" '
        /^ERR_/ { error = $0; exit }
        !accepted { if ($0 != "OK") exit; accepted = 1; next }
        $0 == "." && skip { skip = accepted = 0; next }
        $0 == "." { complete = (count == due + 0); exit }
        { sub(/^\./, ""); lines[++count] = $0 }
        END {
            if (!complete) {
                print "tt-translate.sh: " (error ? error : "no complete reply came") | "cat >&2"
                exit (!error || error ~ /^ERR_(BUSY|TIMEOUT|MODEL)/) ? 75 : 1
            }
            for (line = 1; line <= count; line++) print lines[line]
        }'
