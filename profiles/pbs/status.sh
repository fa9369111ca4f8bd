#!/bin/sh
# Tell Snakemake whether the PBS job $1 is running, a success or failed. A job that the scheduler kills
# cannot say so itself.
record=$(qstat -f -x "$1") || { echo failed; exit 0; }
case $record in
*"job_state = F"*)
    if printf '%s\n' "$record" | grep -q 'Exit_status = 0$'; then echo success; else echo failed; fi
    ;;
*) echo running ;;
esac
