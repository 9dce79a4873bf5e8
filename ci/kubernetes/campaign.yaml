# A campaign in eight shards. Set the image, and keep `completions` equal to SHARDS.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: lockstep-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: lockstep-campaign
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 3
  # A shard's folder takes one writer, so a replacement waits until the old pod is gone, and then resumes.
  podReplacementPolicy: Failed
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
      containers:
        - name: fuzz
          image: lockstep:0.1.0
          env:
            - name: SHARDS
              value: "8"
          # A finding (status 1) is the report's business, and no reason to run the shard again.
          command:
            - bash
            - -c
            - |
              lockstep fuzz --llvm 22 --seed 1 --time 1h --jobs 2 \
                --shard "$JOB_COMPLETION_INDEX/$SHARDS" --out "/results/shard-$JOB_COMPLETION_INDEX" &
              trap 'kill $!; wait; exit 143' TERM
              wait $! || [ $? = 1 ]
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: lockstep-results
