#!/bin/sh
# Every job's script. Its arguments are a file for what it prints, and its command.
output=$1
shift
exec "$@" "$SLURM_ARRAY_TASK_ID" >> "$output" 2>&1
