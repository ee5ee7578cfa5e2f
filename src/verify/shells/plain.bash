# shellcheck shell=bash disable=SC2154,SC2086
# Succeeds if each of the $names is a builtin or a program of the system, and so is what its name says.
IFS=' '
for name in $names; do
    case $(builtin type -t "$name"):$(builtin type -P "$name") in
    builtin:* | keyword:* | file:/bin/* | file:/usr/bin/* | file:*/runbook-kit*/bin/*) ;;
    function:*) [[ $name == module || $name == ml ]] || exit ;;
    *) exit 1 ;;
    esac
done
