# shellcheck shell=bash
# Asks accounting how the jobs in the arguments ended, for accounting.rs.

IFS=,
command sacct --federation -p -X -o JobID,State,ExitCode,NodeList -j "$*"
