# Merges the shards of campaign.yaml into /results/report. The job fails if there is a finding.
apiVersion: batch/v1
kind: Job
metadata:
  name: lockstep-report
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
      containers:
        - name: report
          image: lockstep:0.1.0
          command: [bash, -c, exec lockstep report /results/shard-* --out /results/report]
          securityContext:
            allowPrivilegeEscalation: false
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: lockstep-results
