#!/bin/bash
# One shard of a campaign for each task of a job array. Submit it with ci/slurm/submit.
#   campaign.sbatch OUT SHARDS FUZZ-OPTION...
#SBATCH --job-name=lockstep
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
out=$1 shards=$2
shift 2

# A requeued task finds its folder and resumes.
status=0
"${LOCKSTEP:-lockstep}" fuzz "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --out "$out/shard-$SLURM_ARRAY_TASK_ID" || status=$?

# A finding is the report's business. The task fails only if it could not do its work.
[ "$status" -le 1 ] || exit "$status"
