#!/bin/bash
# Merges the shards that campaign.sbatch wrote. It fails if there is a finding, or if a shard is missing.
#   report.sbatch OUT SHARDS
#SBATCH --job-name=lockstep-report
set -euo pipefail
folders=()
for ((shard = 0; shard < $2; shard++)); do
    folders+=("$1/shard-$shard")
done
exec "${LOCKSTEP:-lockstep}" report "${folders[@]}" --out "$1/report"
