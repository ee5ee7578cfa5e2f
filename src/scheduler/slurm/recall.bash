# shellcheck shell=bash
# Asks accounting how the jobs in the arguments ended, for accounting.rs.

unset SLURM_CLUSTERS
here=
for id; do [[ $id == *@* ]] || here+=${here:+,}$id; done
# With no job of this cluster's, the header is still needed.
command sacct --federation -p -X -o JobID,State,ExitCode,NodeList -j "${here:-1}" || exit
for id; do
    [[ $id == *@* ]] || continue
    rows=$(command sacct -n -p -X -o JobID,State,ExitCode,NodeList -M "${id#*@}" -j "${id%@*}") || exit
    [[ -z $rows ]] || command sed "s/|/@${id#*@}|/" <<<"$rows"
done
